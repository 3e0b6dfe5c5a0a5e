package dev.lopper.merge.prune;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.bigquery.sql.StagedRow;
import dev.lopper.change.Row;
import dev.lopper.inbox.QuarantineCause;
import java.util.ArrayList;
import java.util.List;

/**
 * Loads a batch into a staging table. A load fails whole on one value that only BigQuery can judge,
 * such as a GEOGRAPHY, so such rows are found by halving, with loads that cost nothing.
 */
public final class BatchLoader {
  /** Loads have a daily quota. Past this, a group that fails is quarantined whole. */
  private static final int MAX_PROBES = 100;

  private final FlushPlan plan;
  private final MergeTarget target;
  private final MergeReport report;
  private int probes;
  private boolean anyLoaded;

  public BatchLoader(FlushPlan plan, MergeTarget target, MergeReport report) {
    this.plan = plan;
    this.target = target;
    this.report = report;
  }

  /** Gives the rows that were loaded, in the order of their numbers. */
  public List<KeyPlacement> stage(List<KeyPlacement> placements) {
    List<KeyPlacement> inOrder = placements.stream().sorted(BatchPart.STAGING_ORDER).toList();
    try {
      return load(inOrder);
    } catch (BigQueryFailureException failure) {
      return load(without(inOrder, failure));
    }
  }

  private List<KeyPlacement> load(List<KeyPlacement> placements) {
    if (!placements.isEmpty()) {
      target.stage(plan.columns(), placements.stream().map(this::staged).toList());
    }
    return placements;
  }

  /** A row that is removed needs only its key, and a value that it had could fail the load. */
  private StagedRow staged(KeyPlacement placement) {
    return placement.removes() && placement.change().written()
        ? keyAlone(placement)
        : placement.staged(plan.settings().metadata().committedAt() != null);
  }

  private StagedRow keyAlone(KeyPlacement placement) {
    Row key = plan.settings().keyOf(placement.change().row()).only(plan.columns());
    return new StagedRow(key, false, true, false, placement.certain(), false);
  }

  /** The rows of a failed load, without those that made it fail. */
  private List<KeyPlacement> without(
      List<KeyPlacement> placements, BigQueryFailureException failure) {
    if (!target.endedAs(failure, FailureKind.INVALID)) {
      throw failure;
    }
    boolean exhausted = probes >= MAX_PROBES;
    if (exhausted && !anyLoaded) {
      // If not even a key loads, the fault is not the values', and this fails the flush.
      target.stage(plan.columns(), List.of(keyAlone(placements.get(0))));
      anyLoaded = true;
    }
    if (placements.size() == 1) {
      report.unwritable(
          placements.get(0).change(),
          QuarantineCause.REJECTED_BY_BIGQUERY,
          "BigQuery would not load the row: " + failure.verbatim());
      return List.of();
    }
    if (exhausted) {
      String reason = QuarantineCause.UNCHECKED.words() + " " + failure.verbatim();
      placements.forEach(
          placement -> report.unwritable(placement.change(), QuarantineCause.UNCHECKED, reason));
      return List.of();
    }
    // Depth first, so that each try settles some rows before its probes run out.
    List<KeyPlacement> loadable = new ArrayList<>();
    int middle = placements.size() / 2;
    for (List<KeyPlacement> half :
        List.of(placements.subList(0, middle), placements.subList(middle, placements.size()))) {
      try {
        probes++;
        loadable.addAll(load(half));
        anyLoaded = true;
      } catch (BigQueryFailureException again) {
        loadable.addAll(without(half, again));
      }
    }
    return loadable;
  }
}
