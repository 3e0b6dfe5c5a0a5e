package dev.lopper.insight.assumption;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.DestinationClient;
import dev.lopper.bigquery.DestinationClients;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.bigquery.ScratchDataset;
import dev.lopper.insight.assumption.AssumptionCheckStore.Entry;
import dev.lopper.insight.assumption.AssumptionCheckStore.Stored;
import dev.lopper.run.Runs;
import dev.lopper.run.Worker;
import dev.lopper.support.RefusedException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/**
 * Runs a check and deletes its dataset. One that was interrupted is not resumed, since what its
 * last job billed is not known.
 */
@Component
class AssumptionWorker extends Worker {
  private static final Logger LOG = LoggerFactory.getLogger(AssumptionWorker.class);
  private static final int MAX_CONCURRENT = 2;
  private static final Duration DELETE_RETRY_DELAY = Duration.ofMinutes(5);
  private static final String INTERRUPTED = "Lopper was stopped during the check. Start it again.";

  private final AssumptionCheckStore store;
  private final DestinationClients clients;
  private final Runs runs;
  private final Clock clock;

  AssumptionWorker(AssumptionCheckStore store, DestinationClients clients, Runs runs, Clock clock) {
    super("assumption-check", MAX_CONCURRENT);
    this.store = store;
    this.clients = clients;
    this.runs = runs;
    this.clock = clock;
  }

  @Override
  protected List<Long> due() {
    return store.due();
  }

  @Override
  protected void work(long id) {
    store.findDue(id).ifPresent(this::work);
  }

  private void work(Stored check) {
    boolean fresh = store.begin(check.id());
    DestinationClient client;
    try {
      client = clients.open(check.destination()).labelled(null, "assumptions");
    } catch (BigQueryFailureException | RefusedException unopened) {
      end(check, unopened.getMessage(), !fresh);
      return;
    }
    if (fresh && !check.concerns(client.destination())) {
      end(check, "The destination was given another project or location.", false);
      return;
    }
    ScratchDataset dataset = client.scratchDataset(check.project(), check.dataset());
    if (!fresh) {
      end(check, INTERRUPTED, !delete(dataset));
      return;
    }
    try {
      dataset.create();
    } catch (BigQueryFailureException failure) {
      String advice =
          failure.kind() == FailureKind.DENIED
              ? " The check creates a dataset, which takes roles/bigquery.user on the project."
              : "";
      end(
          check,
          failure.sentence() + advice,
          failure.kind() == FailureKind.UNAVAILABLE && !delete(dataset));
      return;
    }
    String error = run(check, client, dataset);
    end(check, error, !delete(dataset));
  }

  /** Says why it stopped early, if it did. */
  private @Nullable String run(Stored check, DestinationClient client, ScratchDataset dataset) {
    List<Entry> entries = new ArrayList<>();
    long billed = 0;
    for (Assumption assumption : Assumption.all()) {
      if (!check.chosen().contains(assumption.id())) {
        continue;
      }
      if (runs.stopping()) {
        return INTERRUPTED;
      }
      Probe probe = new Probe(client, dataset, assumption, check.maximumBytesBilled() - billed);
      String error = null;
      try {
        entries.add(new Entry(assumption.id(), probe.observe()));
      } catch (BigQueryFailureException failure) {
        error = failure.sentence();
      }
      billed += probe.billed();
      if (!store.record(check.id(), entries, billed)) {
        return INTERRUPTED;
      }
      if (error != null) {
        return error;
      }
    }
    return null;
  }

  private static boolean delete(ScratchDataset dataset) {
    try {
      dataset.delete();
      return true;
    } catch (BigQueryFailureException failure) {
      LOG.warn("Cannot delete the dataset of a check of assumptions: {}", failure.detail());
      return false;
    }
  }

  /** Deleting is tried again until the dataset's tables have expired. */
  private void end(Stored check, @Nullable String error, boolean datasetLeft) {
    Instant now = clock.instant();
    boolean retry =
        datasetLeft && now.isBefore(check.startedAt().plus(ScratchDataset.TABLE_LIFETIME));
    store.end(check.id(), error, datasetLeft, retry ? now.plus(DELETE_RETRY_DELAY) : null);
  }
}
