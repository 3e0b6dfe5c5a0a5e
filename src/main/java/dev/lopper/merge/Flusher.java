package dev.lopper.merge;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.inbox.Inbox;
import dev.lopper.inbox.Segment;
import dev.lopper.merge.batch.Batch;
import dev.lopper.merge.batch.Batches;
import dev.lopper.merge.prune.Applier;
import dev.lopper.merge.prune.FlushPlan;
import dev.lopper.merge.prune.MergeOutcome;
import dev.lopper.run.JobJournal;
import dev.lopper.run.OutdatedRunException;
import dev.lopper.run.RepeatedFailureException;
import dev.lopper.run.Run;
import dev.lopper.run.RunEndedException;
import dev.lopper.run.Runs;
import dev.lopper.table.HoldCause;
import dev.lopper.table.ReplicatedTable;
import java.util.List;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.stereotype.Component;
import org.springframework.util.unit.DataSize;

/** Carries one flush from wherever it stands to its end. Temporary failures are the caller's. */
@Component
class Flusher {
  private final FlushStore flushes;
  private final MergePlanner mergePlanner;
  private final Runs runs;
  private final Inbox inbox;
  private final Batches batches;
  private final MergeFailureHandler mergeFailureHandler;
  private final ApplicationEventPublisher events;
  private final long firstWindowBytes;

  Flusher(
      FlushStore flushes,
      MergePlanner mergePlanner,
      Runs runs,
      Inbox inbox,
      Batches batches,
      MergeFailureHandler mergeFailureHandler,
      ApplicationEventPublisher events,
      @Value("${lopper.first-lookup-size:10MB}") DataSize firstLookupSize) {
    this.flushes = flushes;
    this.mergePlanner = mergePlanner;
    this.runs = runs;
    this.inbox = inbox;
    this.batches = batches;
    this.mergeFailureHandler = mergeFailureHandler;
    this.events = events;
    this.firstWindowBytes = firstLookupSize.toBytes();
  }

  void carryOut(ReplicatedTable table, Flush flush) {
    long version = flush.plan() == null ? table.version() : flush.plan().settingsVersion();
    try {
      apply(table, flush);
    } catch (OutdatedRunException outdated) {
      mergeFailureHandler.startAgain(table, flush, outdated.why());
    } catch (HoldException hold) {
      mergeFailureHandler.hold(table, flush, version, "DRIFT", hold);
    } catch (RepeatedFailureException repeated) {
      mergeFailureHandler.holdAfterFailures(table, flush, repeated.explanation());
    } catch (BigQueryFailureException failure) {
      if (failure.kind().temporary()) {
        throw failure;
      }
      // A new flush looks at the target first, and so tells a lost staging table from a lost
      // target.
      if (failure.kind() == FailureKind.NOT_FOUND || driftedSincePlan(table, failure)) {
        mergeFailureHandler.startAgain(table, flush, failure.sentence());
      } else {
        mergeFailureHandler.hold(table, flush, version, failure.kind().name(), refused(failure));
      }
    }
  }

  private static HoldException refused(BigQueryFailureException failure) {
    HoldCause cause =
        switch (failure.kind()) {
          case CREDENTIALS, DENIED, DISABLED -> HoldCause.ACCESS_DENIED;
          case BYTES_LIMIT -> HoldCause.BYTES_LIMIT;
          default -> HoldCause.JOB_REFUSED;
        };
    return new HoldException(cause, failure.explanation());
  }

  private void apply(ReplicatedTable table, Flush flush) {
    Run run = runs.get(flush.runId());
    if (!run.destination().equals(table.settings().destination())) {
      throw new OutdatedRunException("The table was given another destination meanwhile.");
    }
    List<Segment> segments = inbox.readThrough(table.id(), flush.lastSegment());
    FlushPlan plan = flush.plan();
    if (plan == null) {
      plan = flushes.plan(flush, mergePlanner.plan(table, flush, segments));
    } else {
      mergePlanner.confirm(table, plan);
    }
    Batch batch = batches.of(table.id(), plan.settings(), plan.target(), segments);
    JobJournal journal = runs.journal(run);
    try {
      MergeOutcome outcome =
          new Applier(plan, journal, firstWindowBytes).apply(batch, flushes.formerRows(flush));
      flushes.finish(flush, outcome);
      events.publishEvent(new FlushEvent.Done(table, outcome.pruned()));
    } catch (RuntimeException interruption) {
      if (interruption instanceof RunEndedException
          || flushes.running(table.id()).filter(f -> f.runId() == flush.runId()).isEmpty()) {
        journal.dropWhatItStaged();
        throw new RunEndedException();
      }
      throw interruption;
    }
  }

  /** A target that is altered in mid-flush makes good SQL invalid. */
  private boolean driftedSincePlan(ReplicatedTable table, BigQueryFailureException failure) {
    try {
      if (failure.kind() == FailureKind.INVALID) {
        flushes
            .running(table.id())
            .map(Flush::plan)
            .ifPresent(plan -> mergePlanner.confirm(table, plan));
      }
      return false;
    } catch (OutdatedRunException | HoldException drift) {
      return true;
    }
  }
}
