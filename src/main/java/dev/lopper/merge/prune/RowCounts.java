package dev.lopper.merge.prune;

import dev.lopper.bigquery.JobStats;
import dev.lopper.merge.HoldException;
import dev.lopper.schema.PartitionSet;
import org.jspecify.annotations.Nullable;

/** Runs the statements that write one part of a batch, and adds up what they report. */
final class RowCounts {
  private final Steps steps;
  private final int staged;
  private boolean anyStatement;
  private long inserted;
  private long updated;
  private long deleted;

  RowCounts(Steps steps, int staged) {
    this.steps = steps;
    this.staged = staged;
  }

  /** BigQuery may leave out either the total or its parts. */
  static long affected(JobStats job) {
    return Math.max(job.rows(), job.inserted() + job.updated() + job.deleted());
  }

  JobStats write(String kind, String sql, @Nullable PartitionSet admitted, int reach) {
    JobStats job = steps.write(kind, sql, admitted, reach);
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
  HoldException mismatch(long expected, long affected) {
    return mismatch(
        "A statement had to change %s rows, and changed %s.".formatted(expected, affected));
  }

  HoldException unaccounted(long rows) {
    return mismatch("Rows that needed a write and did not get one: " + rows + ".");
  }

  private HoldException mismatch(String finding) {
    return steps.mismatch(
        "Staged %s, inserted %s, updated %s, deleted %s. %s"
            .formatted(staged, inserted, updated, deleted, finding));
  }
}
