package dev.lopper.merge;

import dev.lopper.run.Run;
import dev.lopper.run.Runs;
import dev.lopper.table.HoldCause;
import dev.lopper.table.Holds;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableState;
import dev.lopper.table.TableStates;
import dev.lopper.table.Tables;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.stereotype.Component;

/** What becomes of a table when its flush cannot go on: a wait, a fresh start, or a hold. */
@Component
class MergeFailureHandler {

  private static final Logger LOG = LoggerFactory.getLogger(MergeFailureHandler.class);
  private static final int MAX_NEW_STARTS = 9;

  private final FlushStore flushes;
  private final Tables tables;
  private final TableStates states;
  private final ApplicationEventPublisher events;
  private final Clock clock;
  private final Holds holds;
  private final Runs runs;

  MergeFailureHandler(
      FlushStore flushes,
      Tables tables,
      TableStates states,
      ApplicationEventPublisher events,
      Clock clock,
      Holds holds,
      Runs runs) {
    this.flushes = flushes;
    this.tables = tables;
    this.states = states;
    this.events = events;
    this.clock = clock;
    this.holds = holds;
    this.runs = runs;
  }

  /** Nothing has failed, but the thread is better used for another table. */
  void yieldTurn(ReplicatedTable table) {
    states.postpone(table.id(), clock.instant().plus(Backoff.SHORTEST));
  }

  /** Nothing is left to do, so whatever failed last no longer matters. */
  void recovered(ReplicatedTable table) {
    states.succeeded(table.id());
  }

  void retryLater(ReplicatedTable table, String kind, String error, Duration firstWait) {
    int failures = states.find(table.id()).map(TableState::failures).orElse(0);
    Duration wait = Backoff.after(firstWait, failures);
    // Tables that one outage stopped together should not all come back at once.
    long jitter = ThreadLocalRandom.current().nextLong(wait.toMillis() / 5 + 1);
    states.failed(table.id(), error, clock.instant().plus(wait).plusMillis(jitter));
    LOG.warn(
        "Table {} waits {} s: {}",
        table.name(),
        wait.toSeconds(),
        error.replaceAll("\\p{Cntrl}", " "));
    events.publishEvent(new FlushEvent.Failed(table, kind));
  }

  void startAgain(ReplicatedTable table, Flush flush, String why) {
    int failures = states.find(table.id()).map(TableState::failures).orElse(0);
    if (failures >= MAX_NEW_STARTS && runs.lastAllFailed(table.id(), Run.FLUSH, MAX_NEW_STARTS)) {
      String repeated = "%d flushes in a row failed. The last error: %s";
      holdAfterFailures(table, flush, repeated.formatted(MAX_NEW_STARTS + 1, why));
      return;
    }
    String error = why + " Its changes are kept, and staged again.";
    flushes.fail(flush, error, () -> retryLater(table, "RESTAGED", error, Backoff.SHORTEST));
  }

  void holdAfterFailures(ReplicatedTable table, Flush flush, String why) {
    String message = why + " Fix the cause, and resume the table.";
    HoldCause cause = HoldCause.REPEATED_FAILURE;
    hold(table, flush, table.version(), cause.name(), new HoldException(cause, message));
  }

  void hold(
      ReplicatedTable table, Flush flush, long failedVersion, String kind, HoldException hold) {
    flushes.fail(
        flush,
        hold.why(),
        () -> {
          // Settings that were saved meanwhile may be the very fix, so they get their try first.
          if (tables.find(table.id()).filter(now -> now.version() == failedVersion).isPresent()) {
            holds.place(table.id(), hold.holdCause(), hold.why() + " Pending changes are kept.");
          }
          events.publishEvent(new FlushEvent.Failed(table, kind));
        });
  }
}
