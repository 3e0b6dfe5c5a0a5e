package dev.lopper.source.postgres;

import dev.lopper.api.Texts;
import dev.lopper.source.SourceFailure;
import dev.lopper.source.Sources;
import dev.lopper.table.SourceRef;
import java.util.List;
import org.springframework.stereotype.Service;

/** What a save asks about the rows of a PostgreSQL table. */
@Service
public class SourceKeys {
  private final Sources sources;
  private final Databases databases;

  SourceKeys(Sources sources, Databases databases) {
    this.sources = sources;
    this.databases = databases;
  }

  /** How many of the key's values more than one row has. May throw a {@link SourceFailure}. */
  public long countShared(SourceRef source, List<String> storedKey) {
    try (Database database = databases.open(sources.get(Texts.orEmpty(source.name())))) {
      Relation relation = new Relations(database).get(Texts.orEmpty(source.table()));
      List<String> columns =
          storedKey.stream()
              .flatMap(name -> relation.storedAs(name).stream())
              .map(column -> Database.identifier(column.name()))
              .toList();
      // A row with a NULL in its key is quarantined, and so never merged with another.
      return database
          .patient()
          .number(
              "SELECT count(*) FROM (SELECT FROM %s WHERE num_nulls(%2$s) = 0 GROUP BY %2$s HAVING count(*) > 1) shared"
                  .formatted(relation.sql(), String.join(", ", columns)));
    }
  }

  /** False if the source cannot be asked. */
  public boolean knownToBeEmpty(SourceRef source) {
    try (Database database = databases.open(sources.get(Texts.orEmpty(source.name())))) {
      Relation relation = new Relations(database).get(Texts.orEmpty(source.table()));
      return database.number(
              "SELECT count(*) FROM (SELECT FROM %s LIMIT 1) one".formatted(relation.sql()))
          == 0;
    } catch (SourceFailure unreachable) {
      return false;
    }
  }
}
