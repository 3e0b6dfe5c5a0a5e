package dev.lopper.merge;

import dev.lopper.bigquery.BigQueryFailure;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.inbox.Inbox;
import dev.lopper.inbox.Segment;
import dev.lopper.merge.batch.Batch;
import dev.lopper.merge.batch.Batches;
import dev.lopper.merge.place.Applier;
import dev.lopper.merge.place.Outcome;
import dev.lopper.merge.place.Plan;
import dev.lopper.merge.run.Journal;
import dev.lopper.merge.run.Outdated;
import dev.lopper.merge.run.RepeatedFailureException;
import dev.lopper.merge.run.Run;
import dev.lopper.merge.run.RunOver;
import dev.lopper.merge.run.Runs;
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
  private final Planner planner;
  private final Runs runs;
  private final Inbox inbox;
  private final Batches batches;
  private final Setbacks setbacks;
  private final ApplicationEventPublisher events;
  private final long firstWindowBytes;

  Flusher(
      FlushStore flushes,
      Planner planner,
      Runs runs,
      Inbox inbox,
      Batches batches,
      Setbacks setbacks,
      ApplicationEventPublisher events,
      @Value("${lopper.first-lookup-size:10MB}") DataSize firstLookupSize) {
    this.flushes = flushes;
    this.planner = planner;
    this.runs = runs;
    this.inbox = inbox;
    this.batches = batches;
    this.setbacks = setbacks;
    this.events = events;
    this.firstWindowBytes = firstLookupSize.toBytes();
  }

  void carryOut(ReplicatedTable table, Flush flush) {
    long version = flush.plan() == null ? table.version() : flush.plan().settingsVersion();
    try {
      apply(table, flush);
    } catch (Outdated outdated) {
      setbacks.startAgain(table, flush, outdated.why());
    } catch (HoldException hold) {
      setbacks.hold(table, flush, version, "DRIFT", hold);
    } catch (RepeatedFailureException repeated) {
      setbacks.holdAfterFailures(table, flush, repeated.explanation());
    } catch (BigQueryFailure failure) {
      if (failure.kind().temporary()) {
        throw failure;
      }
      // A new flush looks at the target first, and so tells a lost staging table from a lost
      // target.
      if (failure.kind() == FailureKind.NOT_FOUND || driftedSincePlan(table, failure)) {
        setbacks.startAgain(table, flush, failure.sentence());
      } else {
        setbacks.hold(table, flush, version, failure.kind().name(), refused(failure));
      }
    }
  }

  private static HoldException refused(BigQueryFailure failure) {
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
      throw new Outdated("The table was given another destination meanwhile.");
    }
    List<Segment> segments = inbox.readThrough(table.id(), flush.lastSegment());
    Plan plan = flush.plan();
    if (plan == null) {
      plan = flushes.plan(flush, planner.plan(table, flush, segments));
    } else {
      planner.confirm(table, plan);
    }
    Batch batch = batches.of(table.id(), plan.settings(), plan.target(), segments);
    Journal journal = runs.journal(run);
    try {
      Outcome outcome =
          new Applier(plan, journal, firstWindowBytes).apply(batch, flushes.formerRows(flush));
      flushes.finish(flush, outcome);
      events.publishEvent(new FlushEvent.Done(table, outcome.pruned()));
    } catch (RuntimeException interruption) {
      if (interruption instanceof RunOver
          || flushes.running(table.id()).filter(f -> f.runId() == flush.runId()).isEmpty()) {
        journal.dropWhatItStaged();
        throw new RunOver();
      }
      throw interruption;
    }
  }

  /** A target that is altered in mid-flush makes good SQL invalid. */
  private boolean driftedSincePlan(ReplicatedTable table, BigQueryFailure failure) {
    try {
      if (failure.kind() == FailureKind.INVALID) {
        flushes
            .running(table.id())
            .map(Flush::plan)
            .ifPresent(plan -> planner.confirm(table, plan));
      }
      return false;
    } catch (Outdated | HoldException drift) {
      return true;
    }
  }
}
