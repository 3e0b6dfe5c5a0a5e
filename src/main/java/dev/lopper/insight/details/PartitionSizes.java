package dev.lopper.insight.details;

import dev.lopper.bigquery.ResultCells;
import dev.lopper.change.Row;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.Partition;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableName;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What INFORMATION_SCHEMA.PARTITIONS said of a table at one moment, in order of partition. */
public record PartitionSizes(
    TableName table,
    Instant tableCreatedAt,
    Partitioning partitioning,
    Instant takenAt,
    List<Size> sizes) {

  public record Size(Partition partition, long rows, long bytes) {
    Size plus(Size other) {
      return new Size(partition, rows + other.rows, bytes + other.bytes);
    }
  }

  static PartitionSizes of(LiveTable live, Partitioning partitioning, Instant now, List<Row> rows) {
    Map<Partition, Size> sizes = new TreeMap<>();
    for (Row row : rows) {
      ResultCells cells = new ResultCells(row);
      Partition partition = partitioning.partitionWithId(cells.text("partition_id"));
      sizes.merge(
          partition,
          new Size(partition, cells.number("total_rows"), cells.number("total_logical_bytes")),
          Size::plus);
    }
    return new PartitionSizes(
        live.definition().name(), live.createdAt(), partitioning, now, List.copyOf(sizes.values()));
  }

  /** False once the table has been replaced, as a repartition does. */
  boolean describes(LiveTable live) {
    return table.equals(live.definition().name())
        && tableCreatedAt.equals(live.createdAt())
        && partitioning.equals(live.definition().partitioning());
  }
}
