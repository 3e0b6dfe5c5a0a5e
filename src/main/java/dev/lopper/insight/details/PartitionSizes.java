package dev.lopper.insight.details;

import dev.lopper.bigquery.ResultCells;
import dev.lopper.change.Row;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.Partition;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableName;
import dev.lopper.schema.Value;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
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

  private static final DateTimeFormatter HOUR_ID =
      DateTimeFormatter.ofPattern("uuuuMMddHH", Locale.ROOT);

  /** Completes the ID of a year, a month or a day to that of its first hour. */
  private static final String FIRST_HOUR = "0000010100";

  static PartitionSizes of(LiveTable live, Partitioning partitioning, Instant now, List<Row> rows) {
    Map<Partition, Size> sizes = new TreeMap<>();
    for (Row row : rows) {
      ResultCells cells = new ResultCells(row);
      Partition partition = partition(partitioning, cells.text("partition_id"));
      sizes.merge(
          partition,
          new Size(partition, cells.number("total_rows"), cells.number("total_logical_bytes")),
          Size::plus);
    }
    return new PartitionSizes(
        live.definition().name(), live.createdAt(), partitioning, now, List.copyOf(sizes.values()));
  }

  static Partition partition(Partitioning partitioning, String id) {
    if (id.startsWith("__")) {
      // Rows still in the streaming buffer are listed as __STREAMING_UNPARTITIONED__.
      return id.equals("__NULL__") ? Partition.NULL : Partition.UNPARTITIONED;
    }
    if (partitioning.range() != null) {
      return partitioning.partitionOf(new Value.Scalar(id));
    }
    LocalDateTime start = LocalDateTime.parse(id + FIRST_HOUR.substring(id.length()), HOUR_ID);
    return partitioning.partitionAt(start.toInstant(ZoneOffset.UTC));
  }

  /** False once the table has been replaced, as a repartition does. */
  boolean describes(LiveTable live) {
    return table.equals(live.definition().name())
        && tableCreatedAt.equals(live.createdAt())
        && partitioning.equals(live.definition().partitioning());
  }
}
