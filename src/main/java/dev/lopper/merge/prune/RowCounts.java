package dev.lopper.merge.prune;

import dev.lopper.bigquery.JobStats;
import dev.lopper.bigquery.sql.RowNumbers;
import dev.lopper.merge.prune.MergeTarget.Write;
import dev.lopper.run.RunInterruptedException;
import dev.lopper.schema.PartitionSet;
import dev.lopper.table.HoldCause;
import org.jspecify.annotations.Nullable;

/** Runs the statements that write one part of a batch, and adds up what they report. */
final class RowCounts {
  private final FlushPlan plan;
  private final MergeTarget target;
  private final int staged;
  private boolean anyStatement;
  private long inserted;
  private long updated;
  private long deleted;

  RowCounts(FlushPlan plan, MergeTarget target, int staged) {
    this.plan = plan;
    this.target = target;
    this.staged = staged;
  }

  /** BigQuery may leave out either the total or its parts. */
  static long affected(JobStats job) {
    return Math.max(job.rows(), job.inserted() + job.updated() + job.deleted());
  }

  JobStats write(Write write, RowNumbers rows, @Nullable PartitionSet filter, int reach) {
    JobStats job = target.write(write, rows, filter, reach);
    anyStatement = true;
    inserted += job.inserted();
    updated += job.updated();
    deleted += job.deleted();
    return job;
  }

  boolean anyStatement() {
    return anyStatement;
  }

  long inserted() {
    return inserted;
  }

  /** Whether a stored row may have been updated, and so perhaps moved. */
  boolean mayHaveUpdated(RowCountGap missed) {
    return inserted + deleted + missed.keys() < staged;
  }

  /** For a statement that was known to need exactly so many rows. */
  RunInterruptedException mismatch(long expected, long affected) {
    return mismatch(
        "A statement had to change %s rows, and changed %s.".formatted(expected, affected));
  }

  RunInterruptedException unaccounted(long rows) {
    return mismatch("Rows that needed a write and did not get one: " + rows + ".");
  }

  private RunInterruptedException mismatch(String finding) {
    return mismatch(
        plan,
        target,
        "Staged %s, inserted %s, updated %s, deleted %s. %s"
            .formatted(staged, inserted, updated, deleted, finding));
  }

  /** Holds the table, unless a damaged staging table is the cause: that is simply staged again. */
  static RunInterruptedException mismatch(FlushPlan plan, MergeTarget target, String counts) {
    target.checkStagingIsWhole();
    return RunInterruptedException.hold(
        HoldCause.ROW_COUNT_MISMATCH,
        "The row counts of a merge do not add up. %s Check that nothing else writes to %s, then resume to merge the changes again."
            .formatted(counts, plan.target().name()));
  }
}
