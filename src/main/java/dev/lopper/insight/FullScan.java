package dev.lopper.insight;

import dev.lopper.bigquery.DestinationClient;
import dev.lopper.bigquery.DryRun;
import dev.lopper.bigquery.sql.ScanSql;
import dev.lopper.schema.Column;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.Type;
import java.util.List;

/**
 * What a MERGE without a predicate reads in every partition, changed or not. That is all columns
 * but the JSON ones; of a clustered table, only the key.
 */
public final class FullScan {
  private FullScan() {}

  /**
   * Asks for a dry run, which is free, unless the answer is the whole table. That is also the
   * answer where row-level security hides the bytes.
   *
   * @param key empty if unknown; the clustering columns then stand in for it
   */
  public static long bytes(DestinationClient client, LiveTable live, List<String> key) {
    TableDefinition table = live.definition();
    List<Column> read = columns(table, key);
    if (read.isEmpty() || read.size() == table.columns().size()) {
      return live.bytes();
    }
    DryRun run = client.jobs().estimate(ScanSql.of(table, read));
    return run.hidden() ? live.bytes() : Math.min(live.bytes(), run.bytes());
  }

  public static List<Column> columns(TableDefinition table, List<String> key) {
    if (table.clustering().isEmpty()) {
      return table.columns().stream().filter(column -> column.type() != Type.JSON).toList();
    }
    List<String> joined = key.isEmpty() ? table.clustering() : key;
    return table.columns().stream().filter(c -> joined.stream().anyMatch(c::named)).toList();
  }
}
