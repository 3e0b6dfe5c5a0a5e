package dev.lopper.merge.index;

import dev.lopper.bigquery.ResultCells;
import dev.lopper.change.Row;
import dev.lopper.schema.Partition;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.Value;
import java.time.Instant;

/** A partition as INFORMATION_SCHEMA lists it. A deletion may leave its time as it was. */
public record ListedPartition(Partition partition, long rows, Instant modifiedAt) {
  static ListedPartition of(Partitioning partitioning, Row row) {
    ResultCells cells = new ResultCells(row);
    return new ListedPartition(
        partitioning.partitionWithId(cells.text("partition_id")),
        cells.number("total_rows"),
        row.get("last_modified_time") instanceof Value.Scalar time
            ? Instant.parse(time.text())
            : Instant.MAX);
  }
}
