package dev.lopper.schema;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Everything about a BigQuery table that shapes the SQL sent to it. */
public record TableDefinition(
    TableName name,
    List<Column> columns,
    @Nullable Partitioning partitioning,
    List<String> clustering,
    @Nullable Duration partitionExpiry,
    boolean requirePartitionFilter) {

  public TableDefinition {
    columns = List.copyOf(columns);
    clustering = List.copyOf(clustering);
  }

  public static TableDefinition unpartitioned(TableName name, List<Column> columns) {
    return new TableDefinition(name, columns, null, List.of(), null, false);
  }

  public Optional<Column> column(String columnName) {
    return columns.stream().filter(column -> column.named(columnName)).findFirst();
  }

  /** The columns of these names, which must all exist. */
  public Columns columns(List<String> names) {
    return Columns.of(names.stream().map(each -> column(each).orElseThrow()).toList());
  }

  /** Whether the table is partitioned or clustered on a column. */
  public boolean organisedBy(String columnName) {
    return (partitioning != null && partitioning.column().equalsIgnoreCase(columnName))
        || clustering.stream().anyMatch(columnName::equalsIgnoreCase);
  }

  /** Whether BigQuery has dropped a partition, and drops any row that is written to it. */
  public boolean expired(Partition partition, Instant now) {
    return partitioning != null
        && partitionExpiry != null
        && partitioning.expired(partition, partitionExpiry, now);
  }
}
