package dev.lopper.merge.prune;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.bigquery.ResultCells;
import dev.lopper.bigquery.sql.CountSql;
import dev.lopper.bigquery.sql.MergeSql;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import org.jspecify.annotations.Nullable;

/** Deletes every row of the target. */
record Truncation(FlushPlan plan, Steps steps) {
  private static final String KIND = "TRUNCATE";

  void run() {
    long affected =
        plan.softDeletes()
            ? mark(null)
            : RowCounts.affected(steps.write(KIND, MergeSql.truncate(plan.target()), null, 0));
    // The target's own count is free, but includes the rows that were marked before.
    long left = affected == plan.live().rows() ? 0 : rowsLeft();
    if (left > 0) {
      throw steps.mismatch("A TRUNCATE deleted %s rows, and left %s.".formatted(affected, left));
    }
  }

  private long rowsLeft() {
    String sql =
        plan.softDeletes()
            ? CountSql.alive(plan.target(), null)
            : CountSql.all(plan.target(), null);
    return steps.check(sql, null, CountSql.RESULT).stream()
        .mapToLong(row -> new ResultCells(row).number("total"))
        .sum();
  }

  /**
   * Marking is DML, which modifies only so many partitions at once; past that, it goes by halves.
   */
  private long mark(@Nullable PartitionSet partitions) {
    try {
      String sql = MergeSql.markAll(plan.target(), partitions, plan.batchTime());
      return RowCounts.affected(steps.write(KIND, sql, null, 0));
    } catch (BigQueryFailureException failure) {
      Partitioning partitioning = plan.target().partitioning();
      if (partitioning == null || !steps.endedAs(failure, FailureKind.TOO_MANY_MODIFIED)) {
        throw failure;
      }
      PartitionSet failed = partitions == null ? partitioning.all() : partitions;
      if (failed.size() <= Partitioning.MAX_MODIFIED_PER_JOB) {
        throw failure;
      }
      PartitionSet.Run run = failed.runs().get(0);
      PartitionSet later = failed.from((run.from() + run.to()) / 2);
      return mark(failed.minus(later)) + mark(later);
    }
  }
}
