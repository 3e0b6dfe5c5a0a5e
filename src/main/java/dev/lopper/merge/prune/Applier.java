package dev.lopper.merge.prune;

import dev.lopper.change.Change;
import dev.lopper.change.CollapsedBatch;
import dev.lopper.change.Key;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.merge.batch.Batch;
import dev.lopper.run.JobJournal;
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
   * Keeps what primary-key updates read of old rows, since the MERGE then deletes those rows: an
   * upsert for each that was found, and a delete for each that was not.
   */
  public interface FormerRowStore {
    List<Change> load();

    void save(Collection<Change> readings);
  }

  private final FlushPlan flushPlan;
  private final MergeReport mergeReport;
  private final Steps steps;
  private final @Nullable KeyLocator seeker;

  public Applier(FlushPlan flushPlan, JobJournal journal, long firstWindowBytes) {
    this.flushPlan = flushPlan;
    this.mergeReport = new MergeReport(flushPlan);
    this.steps = new Steps(flushPlan, journal, mergeReport);
    Partitioning pruning = flushPlan.pruning();
    this.seeker =
        pruning == null
            ? null
            : new KeyLocator(flushPlan, pruning, steps, mergeReport, firstWindowBytes);
  }

  /** Called again after an interruption, with a new applier, it goes on where it stopped. */
  public MergeOutcome apply(Batch batch, FormerRowStore formerRows) {
    if (seeker == null) {
      mergeReport.unpruned(whyUnpruned(flushPlan));
    }
    List<KeyPlacement> guesses =
        new ArrayList<>(
            new KeyPlacements(flushPlan, mergeReport).guess(collapse(batch, formerRows)));
    guesses.sort(BatchPart.STAGING_ORDER);
    new BatchLoader(flushPlan, steps, mergeReport).stage(guesses).ifPresent(this::place);
    if (mergeReport.anyShortfall()) {
      steps.checkStagingIsWhole();
    }
    return mergeReport.outcome(batch);
  }

  private static String whyUnpruned(FlushPlan flushPlan) {
    return flushPlan.target().partitioning() == null
        ? "The table is not partitioned."
        : "The merge predicate is off.";
  }

  private CollapsedBatch collapse(Batch batch, FormerRowStore formerRows) {
    CollapsedBatch collapsed = batch.collapse();
    // Rows that a soft truncate has marked would read as if they had been deleted all along.
    if (flushPlan.softDeletes()) {
      CollapsedBatch whole = withFormerRows(batch, collapsed, formerRows);
      truncateIfAsked(collapsed);
      return whole;
    }
    truncateIfAsked(collapsed);
    return withFormerRows(batch, collapsed, formerRows);
  }

  private void truncateIfAsked(CollapsedBatch collapsed) {
    if (collapsed.truncates()) {
      new Truncation(flushPlan, steps).run();
    }
  }

  private CollapsedBatch withFormerRows(
      Batch batch, CollapsedBatch collapsed, FormerRowStore formerRows) {
    if (collapsed.wanted().isEmpty()) {
      return collapsed;
    }
    Map<Key, Change> readings = new LinkedHashMap<>();
    if (flushPlan.formerRowsKnown()) {
      formerRows.load().forEach(reading -> readings.put(keyOf(reading.subject()), reading));
    }
    // A repeat may want more than the first try, if a change that was quarantined now fits.
    List<Row> unread =
        collapsed.wanted().stream().filter(row -> !readings.containsKey(keyOf(row))).toList();
    if (!unread.isEmpty()) {
      List<Row> found =
          OldKeyRows.read(flushPlan, steps, seeker, unread, collapsed.wantedColumns());
      if (found.size() < unread.size()) {
        steps.checkStagingIsWhole();
      }
      unread.forEach(
          row -> readings.put(keyOf(row), Change.delete(flushPlan.settings().keyOf(row))));
      found.forEach(row -> readings.put(keyOf(row), Change.upsert(row)));
      formerRows.save(readings.values());
    }
    return batch.collapse(
        readings.entrySet().stream()
            .filter(reading -> reading.getValue().op() != Op.DELETE)
            .collect(Collectors.toMap(Map.Entry::getKey, reading -> reading.getValue().subject())));
  }

  private Key keyOf(Row row) {
    return Key.of(row, flushPlan.settings().primaryKey());
  }

  private void place(BatchLoader.Staged staged) {
    List<BatchPart> parts = BatchPart.split(staged.guesses(), flushPlan.target().partitioning());
    mergeReport.staged(staged.guesses(), parts);
    List<PrunedMerge> placers =
        parts.stream()
            .map(part -> new PrunedMerge(flushPlan, steps, mergeReport, staged.join(), part))
            .toList();
    for (PrunedMerge placer : placers) {
      if (countsReliable()) {
        placer.byCounts(seeker);
      }
    }
    // One duplicate puts the counts of the parts before it in doubt too.
    if (!countsReliable()) {
      placers.forEach(PrunedMerge::byLocation);
    }
  }

  private boolean countsReliable() {
    return !flushPlan.keysInDoubt() && !mergeReport.sawDuplicates();
  }
}
