package dev.lopper.sync;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.merge.Flushes;
import dev.lopper.source.Connectors;
import dev.lopper.source.Source;
import dev.lopper.source.SourceMark;
import dev.lopper.source.SourceStatus;
import dev.lopper.source.SourceStatuses;
import dev.lopper.source.Sources;
import dev.lopper.support.Texts;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.Targets;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Takes one table of a sync a step further: captured, then copied, then merged, then checked. */
@Component
class SyncCheck {
  private static final Duration NO_ANSWER_TIMEOUT = Duration.ofSeconds(20);

  /** It counts from the end of a copy, which may take longer. */
  private static final Duration TIMEOUT = Duration.ofHours(24);

  private final JdbcClient jdbc;
  private final Sources sources;
  private final SourceStatuses statuses;
  private final Connectors connectors;
  private final Flushes flushes;
  private final Targets targets;
  private final Clock clock;

  SyncCheck(
      JdbcClient jdbc,
      Sources sources,
      SourceStatuses statuses,
      Connectors connectors,
      Flushes flushes,
      Targets targets,
      Clock clock) {
    this.jdbc = jdbc;
    this.sources = sources;
    this.statuses = statuses;
    this.connectors = connectors;
    this.flushes = flushes;
    this.targets = targets;
    this.clock = clock;
  }

  SyncProgress next(ReplicatedTable table, SyncProgress progress, Instant requestedAt) {
    SourceMark mark = Objects.requireNonNull(progress.mark());
    Source source = progress.source() == null ? null : sources.get(progress.source());
    // Before the facts, so that those include all that was captured.
    boolean captured = source == null || connectors.of(source).captured(source, table, mark);
    SyncFacts facts = SyncFacts.read(jdbc, table.id(), mark).orElse(null);
    if (facts == null) {
      return progress.failed("The table was deleted.");
    }
    if (facts.hold() != null) {
      return progress.failed("The table is held. " + facts.hold());
    }
    SyncProgress next;
    if (source != null && (!captured || facts.catchingUp())) {
      next = awaitCapture(source, progress.merging(null), facts);
    } else if (facts.copy() != null) {
      next = waiting(progress.merging(null), facts, "Waiting for the " + facts.copy() + ".");
    } else {
      next = awaitMerge(table, progress, facts);
    }
    boolean overdue =
        next.state() == SyncState.RUNNING
            && !facts.copiedToday()
            && requestedAt.plus(TIMEOUT).isBefore(clock.instant());
    return overdue ? next.failed("It was not done within a day. " + next.reason()) : next;
  }

  SyncProgress sourceUnreadable(SyncProgress progress, @Nullable String why) {
    return progress.unanswered(
        "The source cannot be read. " + why, clock.instant(), NO_ANSWER_TIMEOUT);
  }

  private SyncProgress awaitCapture(Source source, SyncProgress progress, SyncFacts facts) {
    SourceStatus status = statuses.of(source.name());
    return status.state().failed()
        ? sourceUnreadable(progress, status.error())
        : waiting(
            progress,
            facts,
            ("Waiting for the source's changes. " + Texts.orEmpty(status.error())).strip());
  }

  private SyncProgress awaitMerge(ReplicatedTable table, SyncProgress before, SyncFacts facts) {
    SyncProgress.MergeGoal goal = before.goal();
    if (goal == null || goal.lastCopy() != facts.lastCopy()) {
      goal = new SyncProgress.MergeGoal(facts.lastSegment(), facts.lastCopy(), null);
      if (facts.firstPending() != null) {
        flushes.flushNow(table);
      }
    }
    SyncProgress progress = before.merging(goal);
    if (facts.retrying()
        || (facts.firstPending() != null && facts.firstPending() <= goal.lastSegment())) {
      return waiting(progress, facts, "Waiting for the merge.");
    }
    if (facts.quarantined() > 0) {
      return progress.failed(
          "%s in the quarantine. Correct, retry or discard what is there, and sync again."
              .formatted(
                  facts.quarantined() == 1 ? "1 change is" : facts.quarantined() + " changes are"));
    }
    long lastSequence = Objects.requireNonNullElse(goal.lastSequence(), facts.lastSequence());
    if (facts.firstUnloaded() != null && facts.firstUnloaded() <= lastSequence) {
      return facts.historyFailure() != null
          ? progress.failed(facts.historyFailure())
          : waiting(
              progress.merging(
                  new SyncProgress.MergeGoal(goal.lastSegment(), goal.lastCopy(), lastSequence)),
              facts,
              "Waiting for the history.");
    }
    return checkTarget(table, progress);
  }

  // With nothing to merge, no flush would notice a target that was dropped or created again.
  private SyncProgress checkTarget(ReplicatedTable table, SyncProgress progress) {
    try {
      if (targets.look(table).isEmpty()) {
        return progress.failed("Its target no longer exists in BigQuery.");
      }
    } catch (BigQueryFailureException failure) {
      return progress.unanswered(
          "Its target cannot be read. " + failure.sentence(), clock.instant(), NO_ANSWER_TIMEOUT);
    }
    return SyncFacts.read(jdbc, table.id(), Objects.requireNonNull(progress.mark()))
        .map(SyncFacts::difference)
        .map(progress::failed)
        .orElseGet(progress::done);
  }

  private static SyncProgress waiting(SyncProgress progress, SyncFacts facts, String why) {
    return progress.waiting(
        why
            + (facts.paused() ? " The table is paused." : "")
            + (facts.error() == null ? "" : " The last attempt failed: " + facts.error()));
  }
}
