package dev.lopper.merge.index;

import dev.lopper.merge.index.StoredIndex.BegunCatchUp;
import dev.lopper.run.Attempt;
import dev.lopper.run.Backoff;
import dev.lopper.run.Run;
import dev.lopper.run.RunInterruptedException;
import dev.lopper.run.Runner;
import dev.lopper.run.Runs;
import dev.lopper.run.Worker;
import dev.lopper.table.AlertKind;
import dev.lopper.table.Alerts;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableStates;
import dev.lopper.table.Tables;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Builds, catches up and folds the indexes that need it. A failure never stops a table's merges.
 */
@Component
class KeyIndexWorker extends Worker {
  static final String TASK = "key-index";

  /** Each holds a page of a query's result, and then a range of entries. */
  private static final int MAX_CONCURRENT = 3;

  /** About four minutes of tries. */
  private static final int FAILURES_BEFORE_ALERT = 8;

  /** A try can bill 20 MiB, and merges work without the index. */
  private static final Duration LONGEST_WAIT = Duration.ofHours(1);

  private final Runner runner;
  private final IndexStore store;
  private final IndexSchedule schedule;
  private final IndexChecks checks;
  private final CatchUp catchUp;
  private final Tables tables;
  private final TableStates states;
  private final Runs runs;
  private final Alerts alerts;
  private final TransactionTemplate transaction;
  private final Clock clock;

  KeyIndexWorker(
      Runner runner,
      IndexStore store,
      IndexSchedule schedule,
      IndexChecks checks,
      CatchUp catchUp,
      Tables tables,
      TableStates states,
      Runs runs,
      Alerts alerts,
      TransactionTemplate transaction,
      Clock clock) {
    super(TASK, MAX_CONCURRENT);
    this.runner = runner;
    this.store = store;
    this.schedule = schedule;
    this.checks = checks;
    this.catchUp = catchUp;
    this.tables = tables;
    this.states = states;
    this.runs = runs;
    this.alerts = alerts;
    this.transaction = transaction;
    this.clock = clock;
  }

  @Override
  protected List<Long> due() {
    return schedule.due();
  }

  @Override
  protected void work(long tableId) {
    tables.find(tableId).map(IndexAttempt::new).ifPresent(runner::run);
  }

  @Override
  protected void jobEnded(Run run) {
    if (run.kind().equals(Run.KEY_INDEX)) {
      schedule.postpone(run.tableId(), clock.instant());
    }
  }

  private final class IndexAttempt implements Attempt {
    private final ReplicatedTable table;
    private final long id;
    private @Nullable BegunCatchUp running;

    IndexAttempt(ReplicatedTable table) {
      this.table = table;
      this.id = table.id();
    }

    @Override
    public ReplicatedTable table() {
      return table;
    }

    @Override
    public void run() {
      if (!table.settings().wantsKeyIndex()) {
        locked(index -> checks.turnOff(table, null, false));
        return;
      }
      if (schedule.needsFold(id)) {
        BlockWriter writer = checks.writer(id);
        while (writer.foldSome() && schedule.needsFold(id) && !runs.stopping()) {}
      }
      if (!schedule.needsCheck(id)) {
        return;
      }
      StoredIndex index = current();
      if (index.catchUp() == null) {
        checks.check(table, index, false);
        index = current();
      }
      running = index.catchUp();
      if (running != null) {
        catchUp.run(table, index, running);
        running = null;
        checks.check(table, current(), true);
      }
    }

    private StoredIndex current() {
      return Objects.requireNonNull(transaction.execute(status -> store.lock(id)));
    }

    private void locked(Consumer<StoredIndex> step) {
      transaction.executeWithoutResult(
          status -> {
            states.lock(id);
            step.accept(store.lock(id));
          });
    }

    @Override
    public void cleanUp() {
      // In this order, so that a catch-up which begins in between is not among the runs.
      List<Run> unclosed = runs.unclosed(id, Run.KEY_INDEX);
      BegunCatchUp wanted = store.find(id).map(StoredIndex::catchUp).orElse(null);
      for (Run run : unclosed) {
        if (wanted == null || wanted.runId() != run.id()) {
          runs.end(run.id(), "It was no longer needed.");
          runs.close(run.id());
        }
      }
    }

    @Override
    public int earlierFailures() {
      return store.find(id).map(StoredIndex::failures).orElse(0);
    }

    @Override
    public void postpone(@Nullable String doing, Supplier<Instant> until) {
      locked(index -> schedule.postpone(id, until.get()));
    }

    @Override
    public void retry(RunInterruptedException failure, Instant at) {
      locked(index -> fail(index, failure.why(), at));
    }

    @Override
    public void startOver(RunInterruptedException reason, Instant at) {
      locked(
          index -> {
            if (running != null && running.equals(index.catchUp())) {
              runs.end(running.runId(), reason.why());
              store.endCatchUp(id, Duration.ZERO);
            }
            fail(index, reason.why(), at);
          });
    }

    @Override
    public void stop(RunInterruptedException failure) {
      startOver(failure, clock.instant());
    }

    private void fail(StoredIndex index, String why, Instant soonest) {
      Instant later =
          clock.instant().plus(Backoff.after(Backoff.SHORTEST, index.failures(), LONGEST_WAIT));
      schedule.failed(table, why, Collections.max(List.of(soonest, later)));
      if (index.failures() >= FAILURES_BEFORE_ALERT) {
        alerts.raise(
            id,
            AlertKind.KEY_INDEX_UNUSED,
            "The key index cannot catch up, so merges use look-ups. " + why);
      }
    }
  }
}
