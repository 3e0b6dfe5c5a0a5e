package dev.lopper.merge.prune;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Deletes every row of the target. */
public record Truncation(
    FlushPlan plan, MergeTarget target, MergeReport report, @Nullable Instant committedAt) {
  public void run() {
    if (!plan.softDeletes()) {
      report.indexOutdated();
    }
    long affected = truncate(null);
    // The target's own count is free, but includes the rows that were marked before.
    long left = affected == plan.live().rows() ? 0 : target.countRows();
    if (left > 0) {
      throw RowCounts.mismatch(
          plan, target, "A TRUNCATE deleted %s rows, and left %s.".formatted(affected, left));
    }
  }

  /**
   * Marking is DML, which modifies only so many partitions at once; past that, it goes by halves.
   */
  private long truncate(@Nullable PartitionSet partitions) {
    try {
      return target.truncate(partitions, committedAt).affected();
    } catch (BigQueryFailureException failure) {
      Partitioning partitioning = plan.target().partitioning();
      if (partitioning == null
          || !plan.softDeletes()
          || !target.endedAs(failure, FailureKind.TOO_MANY_MODIFIED)) {
        throw failure;
      }
      PartitionSet failed = partitions == null ? partitioning.all() : partitions;
      if (failed.size() <= Partitioning.MAX_MODIFIED_PER_JOB) {
        throw failure;
      }
      PartitionSet.Run run = failed.runs().get(0);
      PartitionSet later = failed.from((run.from() + run.to()) / 2);
      return truncate(failed.minus(later)) + truncate(later);
    }
  }
}
