package dev.lopper.merge.prune;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.bigquery.JobStats;
import dev.lopper.bigquery.sql.PartitionChunk;
import dev.lopper.bigquery.sql.RowNumbers;
import dev.lopper.merge.prune.MergeTarget.Write;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Merges one part of a staged batch: place, merge, count, and look up on a row-count mismatch.
 *
 * <p>The guarantee: <b>the predicate never changes the result.</b> A key is inserted only when it
 * is known to be in no partition that the predicate leaves out, and a key that a MERGE misses shows
 * in its count. Each staged row ends written, quarantined or shown to need nothing; otherwise the
 * table is held. This assumes one writer, and whichever of the two assumptions the table makes.
 */
public final class PrunedMerge {

  private final FlushPlan plan;
  private final MergeTarget target;
  private final MergeReport report;
  private final BatchPart whole;
  private final RowCounts counts;
  private final LocatedMerge located;

  private PrunedMerge(FlushPlan plan, MergeTarget target, MergeReport report, BatchPart part) {
    this.plan = plan;
    this.target = target;
    this.report = report;
    this.whole = part;
    this.counts = new RowCounts(plan, target, report, part.placements().size());
    this.located = new LocatedMerge(plan, target, report, counts);
  }

  /** Merges the rows that were staged last, in parts that each fit one statement. */
  public static void run(
      FlushPlan plan,
      MergeTarget target,
      MergeReport report,
      KeyLocator locator,
      List<KeyPlacement> staged) {
    List<BatchPart> parts = BatchPart.split(staged, plan.target().partitioning());
    report.staged(staged, parts);
    List<PrunedMerge> merges =
        parts.stream().map(part -> new PrunedMerge(plan, target, report, part)).toList();

    for (PrunedMerge merge : merges) {
      if (report.countsReliable()) {
        merge.byCounts(locator);
      }
    }
    // One duplicate puts the counts of the parts before it in doubt too.
    if (!report.countsReliable()) {
      merges.forEach(PrunedMerge::byLocation);
    }
    if (report.anyRowsMissed()) {
      target.checkStagingIsWhole();
    }
  }

  /** Relies on unique keys, and stops as soon as it reports a duplicate. */
  private void byCounts(KeyLocator locator) {
    Partitioning pruning = plan.pruning();
    if (pruning == null) {
      withoutPredicate(whole, RowCountGap.all(whole));
    } else if (!insertedAsNew()) {
      withPredicate(whole, pruning, locator);
    }
  }

  /** Right whether or not keys are unique, and however much of the part is applied already. */
  private void byLocation() {
    if (counts.anyStatement() || !insertedAsNew()) {
      // A stable column says nothing of where another tool has left a second row.
      boolean onlyWhereNamed =
          plan.pruning() != null
              && whole.count(g -> !g.certain() || g.basis() == KeyPlacement.Basis.STABLE_COLUMN)
                  == 0;
      locateWithin(whole, onlyWhereNamed ? whole.named() : null);
    }
  }

  /** On ingestion time, the clock says where an inserted row goes. */
  private void locateWithin(BatchPart part, @Nullable PartitionSet scope) {
    Partitioning partitioning = plan.target().partitioning();
    located.place(part, partitioning == null || partitioning.byIngestionTime() ? null : scope);
  }

  /** Stored duplicates cannot add to a count of inserts. */
  private boolean insertedAsNew() {
    int size = whole.placements().size();
    PartitionSet named = whole.named();
    if (named.empty() || whole.count(KeyPlacement::knownNew) < size) {
      return false;
    }
    return counts.write(Write.INSERT_UNMATCHED, whole.rows(), named, named.size()).affected()
        == size;
  }

  private void withPredicate(BatchPart part, Partitioning partitioning, KeyLocator locator) {
    RowCountGap missed = part.named().empty() ? RowCountGap.all(part) : mergeWhereGuessed(part);
    if (settled(part, missed)) {
      return;
    }
    if (part.count(placement -> !placement.certain()) == 0) {
      if (!counts.explain(part, missed, part.named(), Map.of())) {
        locateWithin(part, part.named());
      }
      return;
    }
    lookUp(part, missed, partitioning, locator);
  }

  /**
   * False if the count is a reliable number of missed keys, which the caller must go on to explain.
   */
  private boolean settled(BatchPart part, RowCountGap missed) {
    if (missed.doubled()) {
      report.duplicates();
    } else if (!missed.exact()) {
      locateWithin(part, null);
    } else if (missed.keys() > 0) {
      report.rowsMissed();
      return false;
    }
    return true;
  }

  /** The part's named partitions have been merged. */
  private void lookUp(
      BatchPart part, RowCountGap missed, Partitioning partitioning, KeyLocator locator) {
    NavigableMap<Integer, Partition> found;
    try {
      found =
          locator.seek(part.rows(), part.named(), soFar -> left(missed, part, soFar).keys() <= 0);
    } catch (BigQueryFailureException failure) {
      if (!target.endedAs(failure, FailureKind.INVALID)) {
        throw failure;
      }
      report.unpruned(
          "A look-up failed, so the batch was merged again without the predicate. "
              + failure.detail());
      // Rows that were written are written again, but those that were deleted are gone.
      withoutPredicate(
          part, new RowCountGap(RowCountGap.all(part).writes(), missed.deletes(), true));
      return;
    }
    if (report.sawDuplicates()) {
      return;
    }
    List<Partition> places = found.values().stream().distinct().toList();
    PartitionSet everyPlace =
        part.named().union(PartitionSet.of(places)).union(PartitionSet.of(List.of(Partition.NULL)));
    if (counts.mayHaveUpdated(missed) && anyMayBeRevived(part, found)) {
      locateWithin(part, everyPlace);
      return;
    }
    RowCountGap absent = left(missed, part, found);
    if (absent.doubled()) {
      report.duplicates();
      return;
    }
    found.forEach((number, at) -> report.located(part.row(number), List.of(at)));
    report.notFound((int) absent.keys());

    mergeWhereFound(part, partitioning, found);
    if (report.sawDuplicates()) {
      return;
    }

    RowCountGap rest =
        absent.lessWrites(absent.writes() > 0 ? insertAbsent(part, found.keySet()) : 0);
    // A row that was written to an expired partition is gone at once, and is inserted again.
    if (rest.doubled() || !counts.explain(part, rest, part.named(), found)) {
      locateWithin(part, everyPlace);
    }
    report.foundUnchanged((int) counts.unchanged());
  }

  /**
   * A MERGE that revives a softly deleted row without the partition column moves it to __NULL__. So
   * such a row that is found there may or may not have been counted already.
   */
  private boolean anyMayBeRevived(BatchPart part, Map<Integer, Partition> found) {
    return plan.holdsSoftDeletes()
        && found.entrySet().stream()
            .filter(hit -> hit.getValue().equals(Partition.NULL))
            .map(hit -> part.row(hit.getKey()))
            .anyMatch(placement -> placement.writes() && placement.destination() == null);
  }

  /** Safe on a part that is half applied, since a collapsed batch can be applied twice. */
  private void withoutPredicate(BatchPart part, RowCountGap sought) {
    JobStats merge;
    try {
      merge = counts.write(Write.MERGE_INSERTING_ALL, part.rows(), null, 0);
    } catch (BigQueryFailureException failure) {
      // Where the keys lived was not known, so only BigQuery could count their partitions.
      if (!target.endedAs(failure, FailureKind.TOO_MANY_MODIFIED)
          || part.placements().size() == 1) {
        throw failure;
      }
      part.halves().forEach(half -> withoutPredicate(half, RowCountGap.all(half)));
      return;
    }
    RowCountGap missed = sought.after(merge);
    if (!settled(part, missed) && !counts.explain(part, missed, null, Map.of())) {
      locateWithin(part, null);
    }
  }

  private RowCountGap mergeWhereGuessed(BatchPart part) {
    PartitionSet named = part.named();

    JobStats merge = counts.write(Write.MERGE_INSERTING_CERTAIN, part.rows(), named, named.size());
    if (counts.inserted() < part.count(KeyPlacement::knownNew) && merge.updated() > 0) {
      report.rowsMissed();
      report.insertsNotNew("An inserted key was in the table already.");
    }
    return RowCountGap.all(part).after(merge);
  }

  private static RowCountGap left(
      RowCountGap missed, BatchPart part, Map<Integer, Partition> found) {
    RowCountGap left = missed;
    for (int number : found.keySet()) {
      left = left.less(part.row(number));
    }
    return left;
  }

  /** Admits only the partitions where keys were found: their new ones need not be read again. */
  private void mergeWhereFound(
      BatchPart part, Partitioning partitioning, Map<Integer, Partition> found) {
    Map<Partition, List<KeyPlacement>> byPartition = new TreeMap<>();
    found.forEach(
        (number, at) ->
            byPartition.computeIfAbsent(at, key -> new ArrayList<>()).add(part.row(number)));
    List<Map.Entry<Partition, List<KeyPlacement>>> left = List.copyOf(byPartition.entrySet());
    while (!left.isEmpty()) {
      PartitionChunk modified = new PartitionChunk(partitioning);
      int taken = (int) left.stream().takeWhile(entry -> modified.take(modifiedBy(entry))).count();
      List<Map.Entry<Partition, List<KeyPlacement>>> chunk = left.subList(0, taken);
      left = left.subList(taken, left.size());

      PartitionSet filter = PartitionSet.of(chunk.stream().map(Map.Entry::getKey).toList());

      JobStats merge =
          counts.write(
              Write.MERGE_INSERTING_NONE, part.rows(), filter, modified.partitions().size());
      long affected = merge.affected();
      int expected = chunk.stream().mapToInt(entry -> entry.getValue().size()).sum();
      IntPredicate met = number -> found.containsKey(number) && filter.contains(found.get(number));
      if (affected < expected && !counts.allWritten(part, part.rows(), filter, met)) {
        throw counts.mismatch(expected, affected);
      }
      // The partitions go in order, and __NULL__ first, so no row is met twice unless it is
      // doubled.
      if (affected > expected) {
        report.duplicates();
        return;
      }
    }
  }

  private static Set<Partition> modifiedBy(Map.Entry<Partition, List<KeyPlacement>> found) {
    Set<Partition> partitions = new HashSet<>(Set.of(found.getKey()));
    for (KeyPlacement placement : found.getValue()) {
      if (placement.destination() != null) {
        partitions.add(placement.destination());
      }
    }
    return partitions;
  }

  /**
   * Every partition but the named ones has been searched. A MERGE that can only insert searches
   * those as it goes, and reads no more than another look-up would.
   */
  private long insertAbsent(BatchPart part, Set<Integer> found) {
    List<Integer> skipped = found.stream().filter(number -> part.row(number).insertable()).toList();
    if (part.count(placement -> placement.insertable() && !placement.certain()) == skipped.size()) {
      return 0;
    }
    PartitionSet named = part.named();
    long inserted = 0;
    for (RowNumbers rows : part.rows().without(skipped)) {
      JobStats job =
          named.empty()
              ? counts.write(Write.INSERT, rows, null, 0)
              : counts.write(Write.INSERT_UNMATCHED, rows, named, named.size() + 1);
      inserted += job.affected();
    }
    return inserted;
  }
}
