package dev.lopper.merge.prune;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.bigquery.sql.StagedJoin;
import dev.lopper.bigquery.sql.StagedRow;
import dev.lopper.bigquery.sql.Staging;
import dev.lopper.change.Row;
import dev.lopper.inbox.QuarantineCause;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Loads a batch into a staging table. A load fails whole on one value that only BigQuery can judge,
 * such as a GEOGRAPHY, so such rows are found by halving, with loads that cost nothing.
 */
final class BatchLoader {
  /** Loads have a daily quota. Past this, a group that fails is quarantined whole. */
  private static final int MAX_PROBES = 100;

  /** The rows that were loaded, in the order of their numbers, and where. */
  record Staged(List<KeyPlacement> guesses, StagedJoin join) {}

  private final FlushPlan flushPlan;
  private final Steps steps;
  private final MergeReport mergeReport;
  private int probes;
  private boolean anyLoaded;

  BatchLoader(FlushPlan flushPlan, Steps steps, MergeReport mergeReport) {
    this.flushPlan = flushPlan;
    this.steps = steps;
    this.mergeReport = mergeReport;
  }

  /** Empty if there is no row that can be loaded. */
  Optional<Staged> stage(List<KeyPlacement> guesses) {
    if (guesses.isEmpty()) {
      return Optional.empty();
    }
    try {
      return Optional.of(load(guesses));
    } catch (BigQueryFailureException failure) {
      List<KeyPlacement> loadable = without(guesses, failure);
      return loadable.isEmpty() ? Optional.empty() : Optional.of(load(loadable));
    }
  }

  private Staged load(List<KeyPlacement> guesses) {
    Staging staging = new Staging(flushPlan.columns(), guesses.stream().map(this::staged).toList());
    return new Staged(guesses, steps.stage(staging));
  }

  /** A row that is removed needs only its key, and a value that it had could fail the load. */
  private StagedRow staged(KeyPlacement guess) {
    return guess.removes() && guess.change().written() ? keyAlone(guess) : guess.staged();
  }

  private StagedRow keyAlone(KeyPlacement guess) {
    Row key = flushPlan.settings().keyOf(guess.change().row()).only(flushPlan.columns());
    return new StagedRow(key, false, true, false, guess.certain(), false);
  }

  /** The rows of a failed load, without those that made it fail. */
  private List<KeyPlacement> without(List<KeyPlacement> guesses, BigQueryFailureException failure) {
    if (!steps.endedAs(failure, FailureKind.INVALID)) {
      throw failure;
    }
    boolean exhausted = probes >= MAX_PROBES;
    if (exhausted && !anyLoaded) {
      // If not even a key loads, the fault is not the values', and this fails the flush.
      steps.stage(new Staging(flushPlan.columns(), List.of(keyAlone(guesses.get(0)))));
      anyLoaded = true;
    }
    if (guesses.size() == 1) {
      mergeReport.unwritable(
          guesses.get(0).change(),
          QuarantineCause.REJECTED_BY_BIGQUERY,
          "BigQuery would not load the row: " + failure.verbatim());
      return List.of();
    }
    if (exhausted) {
      String reason = QuarantineCause.UNCHECKED.words() + " " + failure.verbatim();
      guesses.forEach(
          guess -> mergeReport.unwritable(guess.change(), QuarantineCause.UNCHECKED, reason));
      return List.of();
    }
    // Depth first, so that each try settles some rows before its probes run out.
    List<KeyPlacement> loadable = new ArrayList<>();
    int middle = guesses.size() / 2;
    for (List<KeyPlacement> half :
        List.of(guesses.subList(0, middle), guesses.subList(middle, guesses.size()))) {
      try {
        probes++;
        loadable.addAll(load(half).guesses());
        anyLoaded = true;
      } catch (BigQueryFailureException again) {
        loadable.addAll(without(half, again));
      }
    }
    return loadable;
  }
}
