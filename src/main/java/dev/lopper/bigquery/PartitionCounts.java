package dev.lopper.bigquery;

import dev.lopper.bigquery.sql.CountSql;
import dev.lopper.change.Row;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Rows by the ordinal of their partition. */
public record PartitionCounts(Map<Integer, Long> rows) {

  /** From the result of one of {@link CountSql}'s queries. */
  public static PartitionCounts of(List<Row> result) {
    Map<Integer, Long> rows = new TreeMap<>();
    for (Row row : result) {
      ResultCells cells = new ResultCells(row);
      rows.put((int) cells.number("ordinal"), cells.number("total"));
    }
    return new PartitionCounts(rows);
  }

  public List<Partition> partitions() {
    return rows.keySet().stream().map(Partition::new).toList();
  }

  public long in(Partition partition) {
    return rows.getOrDefault(partition.ordinal(), 0L);
  }

  public long in(PartitionSet chunk) {
    return partitions().stream().filter(chunk::contains).mapToLong(this::in).sum();
  }

  public long total() {
    return rows.values().stream().mapToLong(Long::longValue).sum();
  }

  public boolean fitOneTable() {
    return rows.size() <= Partitioning.MAX_PER_TABLE;
  }
}
