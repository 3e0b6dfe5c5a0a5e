package dev.lopper.source.postgres;

import dev.lopper.source.SourceException;
import dev.lopper.source.Sources;
import dev.lopper.support.Texts;
import dev.lopper.table.SourceRef;
import java.util.List;
import org.springframework.stereotype.Service;

/** What a save asks about the rows of a PostgreSQL table. */
@Service
public class SourceKeys {
  private final Sources sources;
  private final SourceConnections sourceConnections;

  SourceKeys(Sources sources, SourceConnections sourceConnections) {
    this.sources = sources;
    this.sourceConnections = sourceConnections;
  }

  /** How many of the key's values more than one row has. May throw a {@link SourceException}. */
  public long countShared(SourceRef source, List<String> storedKey) {
    try (SourceConnection database =
        sourceConnections.open(sources.get(Texts.orEmpty(source.name())))) {
      Relation relation = new Relations(database).get(Texts.orEmpty(source.table()));
      List<String> columns =
          storedKey.stream()
              .flatMap(name -> relation.storedAs(name).stream())
              .map(column -> SourceConnection.identifier(column.name()))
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
    try (SourceConnection database =
        sourceConnections.open(sources.get(Texts.orEmpty(source.name())))) {
      Relation relation = new Relations(database).get(Texts.orEmpty(source.table()));
      return database.number(
              "SELECT count(*) FROM (SELECT FROM %s LIMIT 1) one".formatted(relation.sql()))
          == 0;
    } catch (SourceException unreachable) {
      return false;
    }
  }
}
