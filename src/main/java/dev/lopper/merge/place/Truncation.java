package dev.lopper.merge.place;

import dev.lopper.bigquery.BigQueryFailure;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.bigquery.sql.MergeSql;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import org.jspecify.annotations.Nullable;

/** Deletes every row of the target. */
record Truncation(Plan plan, Steps steps) {
  private static final String KIND = "TRUNCATE";

  void run() {
    if (plan.softDeletes()) {
      mark(null);
    } else {
      steps.write(KIND, MergeSql.truncate(plan.target()), null, 0);
    }
  }

  /**
   * Marking is DML, which modifies only so many partitions at once; past that, it goes by halves.
   */
  private void mark(@Nullable PartitionSet partitions) {
    try {
      steps.write(KIND, MergeSql.markAll(plan.target(), partitions, plan.batchTime()), null, 0);
    } catch (BigQueryFailure failure) {
      Partitioning partitioning = plan.target().partitioning();
      if (partitioning == null || !steps.endedAs(failure, FailureKind.TOO_MANY_MODIFIED)) {
        throw failure;
      }
      PartitionSet failed = partitions == null ? partitioning.all() : partitions;
      if (failed.size() <= Partitioning.MOST_MODIFIED_PER_JOB) {
        throw failure;
      }
      PartitionSet.Run run = failed.runs().get(0);
      PartitionSet later = failed.from((run.from() + run.to()) / 2);
      mark(failed.minus(later));
      mark(later);
    }
  }
}
