package dev.lopper.merge.place;

import dev.lopper.change.Change;
import dev.lopper.change.Collapsed;
import dev.lopper.change.Key;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.merge.batch.Batch;
import dev.lopper.merge.run.Journal;
import dev.lopper.schema.Partitioning;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Applies one batch to its target: collapse, stage, and place each part. */
public final class Applier {
  /**
   * Keeps what changes of key read of old rows, since the MERGE then deletes those rows: an upsert
   * for each that was found, and a delete for each that was not.
   */
  public interface FormerRowStore {
    List<Change> load();

    void save(Collection<Change> readings);
  }

  private final Plan plan;
  private final Report report;
  private final Steps steps;
  private final @Nullable Seeker seeker;

  public Applier(Plan plan, Journal journal, long firstWindowBytes) {
    this.plan = plan;
    this.report = new Report(plan);
    this.steps = new Steps(plan, journal, report);
    Partitioning pruning = plan.pruning();
    this.seeker =
        pruning == null ? null : new Seeker(plan, pruning, steps, report, firstWindowBytes);
  }

  /** Called again after an interruption, with a new applier, it goes on where it stopped. */
  public Outcome apply(Batch batch, FormerRowStore formerRows) {
    if (seeker == null) {
      report.unpruned(whyUnpruned(plan));
    }
    List<Guess> guesses =
        new ArrayList<>(new Guesser(plan, report).guess(collapse(batch, formerRows)));
    guesses.sort(Part.STAGING_ORDER);
    new Stager(plan, steps, report).stage(guesses).ifPresent(this::place);
    if (report.anyShortfall()) {
      steps.checkStagingIsWhole();
    }
    return report.outcome(batch);
  }

  private static String whyUnpruned(Plan plan) {
    return plan.target().partitioning() == null
        ? "The table is not partitioned."
        : "The merge predicate is off.";
  }

  private Collapsed collapse(Batch batch, FormerRowStore formerRows) {
    Collapsed collapsed = batch.collapse();
    // Rows that a soft truncate has marked would read as if they had been deleted all along.
    if (plan.softDeletes()) {
      Collapsed whole = withFormerRows(batch, collapsed, formerRows);
      truncateIfAsked(collapsed);
      return whole;
    }
    truncateIfAsked(collapsed);
    return withFormerRows(batch, collapsed, formerRows);
  }

  private void truncateIfAsked(Collapsed collapsed) {
    if (collapsed.truncates()) {
      new Truncation(plan, steps).run();
    }
  }

  private Collapsed withFormerRows(Batch batch, Collapsed collapsed, FormerRowStore formerRows) {
    if (collapsed.wanted().isEmpty()) {
      return collapsed;
    }
    Map<Key, Change> readings = new LinkedHashMap<>();
    if (plan.formerRowsKnown()) {
      formerRows.load().forEach(reading -> readings.put(keyOf(reading.subject()), reading));
    }
    // A repeat may want more than the first try, if a change that was set aside now fits.
    List<Row> unread =
        collapsed.wanted().stream().filter(row -> !readings.containsKey(keyOf(row))).toList();
    if (!unread.isEmpty()) {
      List<Row> found = FormerRows.read(plan, steps, seeker, unread, collapsed.wantedColumns());
      if (found.size() < unread.size()) {
        steps.checkStagingIsWhole();
      }
      unread.forEach(row -> readings.put(keyOf(row), Change.delete(plan.settings().keyOf(row))));
      found.forEach(row -> readings.put(keyOf(row), Change.upsert(row)));
      formerRows.save(readings.values());
    }
    return batch.collapse(
        readings.entrySet().stream()
            .filter(reading -> reading.getValue().op() != Op.DELETE)
            .collect(Collectors.toMap(Map.Entry::getKey, reading -> reading.getValue().subject())));
  }

  private Key keyOf(Row row) {
    return Key.of(row, plan.settings().primaryKey());
  }

  private void place(Stager.Staged staged) {
    List<Part> parts = Part.split(staged.guesses(), plan.target().partitioning());
    report.staged(staged.guesses(), parts);
    List<Placer> placers =
        parts.stream().map(part -> new Placer(plan, steps, report, staged.join(), part)).toList();
    for (Placer placer : placers) {
      if (countsReliable()) {
        placer.byCounts(seeker);
      }
    }
    // One duplicate puts the counts of the parts before it in doubt too.
    if (!countsReliable()) {
      placers.forEach(Placer::byLocation);
    }
  }

  private boolean countsReliable() {
    return !plan.keysInDoubt() && !report.sawDuplicates();
  }
}
