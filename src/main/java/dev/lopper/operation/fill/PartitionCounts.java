package dev.lopper.operation.fill;

import dev.lopper.bigquery.ResultCells;
import dev.lopper.bigquery.sql.CountSql;
import dev.lopper.change.Row;
import dev.lopper.operation.OperationContext;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Rows by the ordinal of their partition. */
public record PartitionCounts(Map<Integer, Long> rows) {

  /** A step that runs one of {@link CountSql}'s queries. */
  public static PartitionCounts query(OperationContext work, String step, Supplier<String> sql) {
    return work.step(
        step,
        PartitionCounts.class,
        () -> of(work.query(step, "COUNT", sql.get(), CountSql.RESULT)));
  }

  /** From the result of such a query. */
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

  long in(PartitionSet chunk) {
    return partitions().stream().filter(chunk::contains).mapToLong(this::in).sum();
  }

  public long total() {
    return rows.values().stream().mapToLong(Long::longValue).sum();
  }

  public boolean fitOneTable() {
    return rows.size() <= Partitioning.MAX_PER_TABLE;
  }
}
