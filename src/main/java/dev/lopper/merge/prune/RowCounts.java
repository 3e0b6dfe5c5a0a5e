package dev.lopper.merge.prune;

import dev.lopper.bigquery.JobStats;
import dev.lopper.bigquery.sql.RowNumbers;
import dev.lopper.merge.prune.MergeTarget.Write;
import dev.lopper.run.RunInterruptedException;
import dev.lopper.schema.PartitionSet;
import dev.lopper.table.HoldCause;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs the statements that write one part of a batch, and accounts for each of its rows. */
final class RowCounts {
  private final FlushPlan plan;
  private final MergeTarget target;
  private final MergeReport report;
  private final int staged;
  private boolean anyStatement;
  private long inserted;
  private long updated;
  private long deleted;

  RowCounts(FlushPlan plan, MergeTarget target, MergeReport report, int staged) {
    this.plan = plan;
    this.target = target;
    this.report = report;
    this.staged = staged;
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

  /**
   * Accounts for the staged rows that no statement affected. Only one reason is good: the change
   * cannot make a new row, and a look-up shows that its key is not in the target.
   *
   * <p>Holds the table if a write is missing. False if the statements affected more rows than can
   * be explained, so that their counts prove nothing.
   *
   * @param unsearched the partitions that no look-up has read; null for all
   * @param found the rows that were found in the others, and merged there
   */
  boolean explain(
      BatchPart part, RowCountGap missed, @Nullable PartitionSet unsearched, Set<Integer> found) {
    if (missed.keys() == 0) {
      return true;
    }
    RowNumbers rows = part.rows();
    List<Integer> suspects =
        IntStream.rangeClosed(rows.first(), rows.last())
            .filter(number -> !part.row(number).insertable() && !found.contains(number))
            .filter(number -> (part.row(number).removes() ? missed.deletes() : missed.writes()) > 0)
            .boxed()
            .toList();
    Set<Integer> present = suspects.isEmpty() ? Set.of() : present(rows, unsearched);
    long undeleted = present.stream().filter(number -> part.row(number).removes()).count();
    List<KeyPlacement> absent =
        suspects.stream()
            .filter(number -> !present.contains(number))
            .map(part::row)
            .filter(placement -> !placement.removes())
            .toList();
    long unwritten = missed.writes() - absent.size();
    if (undeleted > 0 || unwritten > 0) {
      long missing = undeleted + Math.max(0, unwritten);
      throw mismatch("Rows that needed a write and did not get one: " + missing + ".");
    }
    if (unwritten == 0) {
      absent.forEach(report::notInTarget);
    }
    return unwritten == 0;
  }

  private Set<Integer> present(RowNumbers rows, @Nullable PartitionSet unsearched) {
    if (unsearched != null && unsearched.empty()) {
      return Set.of();
    }
    return target.lookUp(MergeTarget.Keys.NOT_INSERTABLE, rows, unsearched).stream()
        .map(MergeTarget.Match::number)
        .collect(Collectors.toSet());
  }

  /** For a statement that was known to need exactly so many rows. */
  RunInterruptedException mismatch(long expected, long affected) {
    return mismatch(
        "A statement had to change %s rows, and changed %s.".formatted(expected, affected));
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
