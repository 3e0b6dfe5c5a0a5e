package dev.lopper.merge.prune;

import dev.lopper.schema.Partition;
import dev.lopper.schema.Partitioning;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Says what BigQuery will not keep of a batch, though it takes every row. */
final class ExpiredRows {
  private ExpiredRows() {}

  static Optional<String> toExpiry(FlushPlan plan, List<KeyPlacement> placements) {
    Partitioning partitioning = plan.target().partitioning();
    Duration expiry = plan.target().partitionExpiry();
    if (partitioning == null || expiry == null) {
      return Optional.empty();
    }
    int rows = 0;
    String example = "";
    for (KeyPlacement placement : placements) {
      Partition to = placement.destination();
      if (placement.writes() && to != null && partitioning.expired(to, expiry, plan.madeAt())) {
        rows++;
        example = partitioning.label(to);
      }
    }
    return rows == 0
        ? Optional.empty()
        : Optional.of(
            "Rows that one merge wrote to expired partitions, such as %s: %s. BigQuery drops them at once. Lengthen the table's partition expiry to keep such rows."
                .formatted(example, rows));
  }
}
