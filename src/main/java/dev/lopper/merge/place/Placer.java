package dev.lopper.merge.place;

import dev.lopper.bigquery.BigQueryFailure;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.bigquery.JobFigures;
import dev.lopper.bigquery.sql.LookupSql;
import dev.lopper.bigquery.sql.MergeSql;
import dev.lopper.bigquery.sql.MergeSql.Inserting;
import dev.lopper.bigquery.sql.RowNumbers;
import dev.lopper.bigquery.sql.StagedJoin;
import dev.lopper.merge.run.Job;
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
import org.jspecify.annotations.Nullable;

/**
 * Merges one part of a staged batch: guess, merge, count, and look up on a shortfall.
 *
 * <p>The guarantee: <b>the predicate never changes the result.</b> A key is inserted only when it
 * is known to be in no partition that the predicate leaves out, and a key that a MERGE misses shows
 * in its count. Each staged row ends written, quarantined or shown to need nothing; otherwise the
 * table is held. This assumes one writer, and whichever of the two promises the table makes.
 */
final class Placer {
  static final String INSERT = "INSERT";

  private final Plan plan;
  private final Steps steps;
  private final Report report;
  private final Part whole;
  private final MergeSql merges;
  private final LookupSql lookups;
  private final RowCounts counts;
  private final Absences absences;
  private final LocatedMerge located;

  Placer(Plan plan, Steps steps, Report report, StagedJoin join, Part part) {
    this.plan = plan;
    this.steps = steps;
    this.report = report;
    this.whole = part;
    this.merges = new MergeSql(join, plan.settings().deletes(), plan.batchTime());
    this.lookups = new LookupSql(join);
    this.counts = new RowCounts(steps, part.guesses().size());
    this.absences = new Absences(steps, report, lookups, counts);
    this.located = new LocatedMerge(plan, steps, report, merges, lookups, counts);
  }

  /** Relies on unique keys, and stops as soon as it reports a duplicate. */
  void byCounts(@Nullable Seeker seeker) {
    Partitioning pruning = plan.pruning();
    if (pruning == null || seeker == null) {
      withoutPredicate(whole, Shortfall.all(whole));
    } else if (!insertedAsTrusted()) {
      withPredicate(whole, pruning, seeker);
    }
  }

  /** Right whether or not keys are unique, and however much of the part is applied already. */
  void byLocation() {
    if (counts.anyStatement() || !insertedAsTrusted()) {
      // A stable column says nothing of where another tool has left a second row.
      boolean onlyWhereNamed =
          plan.pruning() != null
              && whole.count(g -> !g.certain() || g.basis() == Guess.Basis.STABLE_COLUMN) == 0;
      locateWithin(whole, onlyWhereNamed ? whole.named() : null);
    }
  }

  /** On ingestion time, the clock says where an inserted row goes. */
  private void locateWithin(Part part, @Nullable PartitionSet scope) {
    Partitioning partitioning = plan.target().partitioning();
    located.place(part, partitioning == null || partitioning.byIngestionTime() ? null : scope);
  }

  /** Stored duplicates cannot add to a count of inserts. */
  private boolean insertedAsTrusted() {
    int size = whole.guesses().size();
    PartitionSet named = whole.named();
    if (named.empty() || whole.count(Guess::trustedInsert) < size) {
      return false;
    }
    String sql = merges.insertAbsent(whole.rows(), named);
    return RowCounts.affected(counts.write(Job.MERGE, sql, named, named.size())) == size;
  }

  private void withPredicate(Part part, Partitioning partitioning, Seeker seeker) {
    Shortfall missed = part.named().empty() ? Shortfall.all(part) : mergeWhereGuessed(part);
    if (settled(part, missed)) {
      return;
    }
    if (part.count(guess -> !guess.certain()) == 0) {
      if (!absences.explain(part, missed, part.named(), Set.of())) {
        locateWithin(part, part.named());
      }
      return;
    }
    Habit habit = report.habit();
    if (habit == null || !habit.worthTrying() || part.named().contains(habit.partition())) {
      lookUp(part, missed, partitioning, seeker, habit);
      return;
    }
    PartitionSet usual = PartitionSet.of(List.of(habit.partition()));
    Part searched = part.alsoNaming(usual);
    String sql = merges.mergeUncertain(part.rows(), usual);
    Shortfall left = missed.after(counts.write(Job.MERGE, sql, usual, searched.named().size()));
    if (left.reliable()) {
      report.metByHabit(habit.partition(), (int) (missed.keys() - left.keys()));
    }
    if (!settled(part, left)) {
      lookUp(searched, left, partitioning, seeker, null);
    }
  }

  /** False if the count is a reliable shortfall, which the caller must go on to explain. */
  private boolean settled(Part part, Shortfall missed) {
    if (missed.doubled()) {
      report.duplicates();
    } else if (!missed.exact()) {
      locateWithin(part, null);
    } else if (missed.keys() > 0) {
      report.fellShort();
      return false;
    }
    return true;
  }

  /** The part names every partition that has been merged so far. */
  private void lookUp(
      Part part,
      Shortfall missed,
      Partitioning partitioning,
      Seeker seeker,
      @Nullable Habit earlier) {
    long bytesAtStart = steps.bytesProcessed();
    report.habit(null);
    NavigableMap<Integer, Partition> found;
    try {
      found =
          seeker.seek(
              lookups, part.rows(), part.named(), soFar -> left(missed, part, soFar).keys() <= 0);
    } catch (BigQueryFailure failure) {
      if (!steps.endedAs(failure, FailureKind.INVALID)) {
        throw failure;
      }
      report.unpruned(
          "A look-up failed, so the batch was merged again without the predicate. "
              + failure.detail());
      // Rows that were written are written again, but those that were deleted are gone.
      withoutPredicate(part, new Shortfall(Shortfall.all(part).writes(), missed.deletes(), true));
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
    Shortfall absent = left(missed, part, found);
    if (absent.doubled()) {
      report.duplicates();
      return;
    }
    found.forEach((number, at) -> report.located(part.row(number), List.of(at)));
    report.notFound((int) absent.keys());
    long lookupBytes = steps.bytesProcessed() - bytesAtStart;
    mergeWhereFound(part, partitioning, found);
    if (report.sawDuplicates()) {
      return;
    }
    long mergeBytes = steps.bytesProcessed() - bytesAtStart - lookupBytes;
    // Not __NULL__, into which the first MERGE can move a row that would then be counted twice.
    if (absent.keys() == 0 && places.size() == 1 && places.get(0).ordinary()) {
      report.habit(
          new Habit(partitioning, places.get(0), 1, lookupBytes, mergeBytes).following(earlier));
    }
    Shortfall rest =
        absent.lessWrites(absent.writes() > 0 ? insertAbsent(part, found.keySet()) : 0);
    // A row that was written to an expired partition is gone at once, and is inserted again.
    if (rest.doubled() || !absences.explain(part, rest, part.named(), found.keySet())) {
      locateWithin(part, everyPlace);
    }
  }

  /**
   * A MERGE that revives a softly deleted row without the partition column moves it to __NULL__. So
   * such a row that is found there may or may not have been counted already.
   */
  private boolean anyMayBeRevived(Part part, Map<Integer, Partition> found) {
    return plan.holdsSoftDeletes()
        && found.entrySet().stream()
            .filter(hit -> hit.getValue().equals(Partition.NULL))
            .map(hit -> part.row(hit.getKey()))
            .anyMatch(guess -> guess.writes() && guess.destination() == null);
  }

  /** Safe on a part that is half applied, since a collapsed batch can be applied twice. */
  private void withoutPredicate(Part part, Shortfall sought) {
    JobFigures merge;
    try {
      merge = counts.write(Job.MERGE, merges.merge(part.rows(), null, Inserting.ALL), null, 0);
    } catch (BigQueryFailure failure) {
      // Where the keys lived was not known, so only BigQuery could count their partitions.
      if (!steps.endedAs(failure, FailureKind.TOO_MANY_MODIFIED) || part.guesses().size() == 1) {
        throw failure;
      }
      part.halves().forEach(half -> withoutPredicate(half, Shortfall.all(half)));
      return;
    }
    Shortfall missed = sought.after(merge);
    if (!settled(part, missed) && !absences.explain(part, missed, null, Set.of())) {
      locateWithin(part, null);
    }
  }

  private Shortfall mergeWhereGuessed(Part part) {
    PartitionSet named = part.named();
    String sql = merges.merge(part.rows(), named, Inserting.CERTAIN);
    JobFigures merge = counts.write(Job.MERGE, sql, named, named.size());
    if (counts.inserted() < part.count(Guess::trustedInsert) && merge.updated() > 0) {
      report.fellShort();
      report.insertsNotNew("An inserted key was in the table already.");
    }
    return Shortfall.all(part).after(merge);
  }

  private static Shortfall left(Shortfall missed, Part part, Map<Integer, Partition> found) {
    Shortfall left = missed;
    for (int number : found.keySet()) {
      left = left.less(part.row(number));
    }
    return left;
  }

  /** Admits only the partitions where keys were found: their new ones need not be read again. */
  private void mergeWhereFound(
      Part part, Partitioning partitioning, Map<Integer, Partition> found) {
    Map<Partition, List<Guess>> byPartition = new TreeMap<>();
    found.forEach(
        (number, at) ->
            byPartition.computeIfAbsent(at, key -> new ArrayList<>()).add(part.row(number)));
    List<Map.Entry<Partition, List<Guess>>> left = List.copyOf(byPartition.entrySet());
    while (!left.isEmpty()) {
      JobRoom room = new JobRoom(partitioning);
      int taken = (int) left.stream().takeWhile(entry -> room.take(modifiedBy(entry))).count();
      List<Map.Entry<Partition, List<Guess>>> chunk = left.subList(0, taken);
      left = left.subList(taken, left.size());

      PartitionSet admitted = PartitionSet.of(chunk.stream().map(Map.Entry::getKey).toList());
      String sql = merges.merge(part.rows(), admitted, Inserting.NONE);
      JobFigures merge = counts.write(Job.MERGE, sql, admitted, room.partitions().size());
      long affected = RowCounts.affected(merge);
      int expected = chunk.stream().mapToInt(entry -> entry.getValue().size()).sum();
      if (affected < expected) {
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

  private static Set<Partition> modifiedBy(Map.Entry<Partition, List<Guess>> found) {
    Set<Partition> partitions = new HashSet<>(Set.of(found.getKey()));
    for (Guess guess : found.getValue()) {
      if (guess.destination() != null) {
        partitions.add(guess.destination());
      }
    }
    return partitions;
  }

  /**
   * Every partition but the named ones has been searched. A MERGE that can only insert searches
   * those as it goes, and reads no more than another look-up would.
   */
  private long insertAbsent(Part part, Set<Integer> found) {
    List<Integer> skipped = found.stream().filter(number -> part.row(number).insertable()).toList();
    if (part.count(guess -> guess.insertable() && !guess.certain()) == skipped.size()) {
      return 0;
    }
    PartitionSet named = part.named();
    long inserted = 0;
    for (RowNumbers rows : part.rows().without(skipped)) {
      JobFigures job =
          named.empty()
              ? counts.write(INSERT, merges.insert(rows), null, 0)
              : counts.write(Job.MERGE, merges.insertAbsent(rows, named), named, named.size() + 1);
      inserted += RowCounts.affected(job);
    }
    return inserted;
  }
}
