package dev.lopper.source;

import dev.lopper.table.ReplicatedTable;
import java.util.List;

/** A connector whose source also holds the rows, so that they can be copied and compared. */
public interface DatabaseConnector extends SourceConnector {
  SourceRows rows(Source source, ReplicatedTable table);

  /** How many values of a proposed key more than one row has. */
  long countSharedKeys(Source source, String table, List<String> key);

  boolean isEmpty(Source source, String table);

  SourceMigrations migrations(ReplicatedTable table);
}
