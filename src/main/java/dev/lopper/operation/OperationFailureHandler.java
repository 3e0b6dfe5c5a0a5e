package dev.lopper.operation;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.merge.Backoff;
import dev.lopper.run.JobRunningException;
import dev.lopper.run.JobWatcher;
import dev.lopper.run.RepeatedFailureException;
import dev.lopper.source.SourceException;
import dev.lopper.support.RefusedException;
import dev.lopper.table.HoldCause;
import dev.lopper.table.ReplicatedTable;
import java.time.Clock;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.stereotype.Component;
import org.springframework.transaction.TransactionException;

/**
 * What becomes of an operation that cannot go on: a wait, a retry, a hold, its end or a new start.
 */
@Component
class OperationFailureHandler {
  private static final Logger LOG = LoggerFactory.getLogger(OperationFailureHandler.class);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(400);
  private static final Duration BETWEEN_FRESH_STARTS = Duration.ofMinutes(10);
  private static final String FRESH_START = "Started over: ";

  /** Recorded when an operation is held in place of starting over, which a resume then does. */
  private static final String GAVE_UP = "gave-up";

  /** After this many failures in a row, an operation that the table can do without gives way. */
  private static final int MAX_FAILURES = 12;

  /** Fewer, because merges could go on without the source, as they cannot without BigQuery. */
  private static final int MAX_SOURCE_FAILURES = 2;

  private final OperationStore store;
  private final StepStore steps;
  private final OperationTransitions operationTransitions;
  private final JobWatcher watcher;
  private final Clock clock;

  OperationFailureHandler(
      OperationStore store,
      StepStore steps,
      OperationTransitions operationTransitions,
      JobWatcher watcher,
      Clock clock) {
    this.store = store;
    this.steps = steps;
    this.operationTransitions = operationTransitions;
    this.watcher = watcher;
    this.clock = clock;
  }

  void meet(
      ReplicatedTable table,
      Operation operation,
      @Nullable OperationContext work,
      RuntimeException problem) {
    if (problem instanceof JobRunningException running) {
      operationTransitions.asHolder(
          operation, () -> store.postpone(operation.id(), watcher.watch(running)));
      return;
    }
    OperationInterruptedException interruption = interpret(table, problem);
    String words = interruption.words();
    int failures = work == null ? operation.failures() : work.earlierFailures();
    switch (interruption.kind()) {
      case LET_GO -> throw interruption;
      case WAIT -> {
        store.report(operation, words, work == null ? operation.fraction() : work.fraction());
        operationTransitions.asHolder(
            operation, () -> store.postpone(operation.id(), clock.instant().plus(POLL_INTERVAL)));
      }
      case RETRY ->
          operationTransitions.asHolder(
              operation, () -> retry(table, operation, words, problem, failures));
      case FAIL -> operationTransitions.asHolder(operation, () -> fail(table, operation, words));
      case KEEPS_FAILING ->
          operationTransitions.asHolder(operation, () -> giveUp(table, operation, words));
      case START_OVER ->
          operationTransitions.asHolder(operation, () -> startOver(table, operation, words));
    }
  }

  private static OperationInterruptedException interpret(
      ReplicatedTable table, RuntimeException problem) {
    if (problem instanceof OperationInterruptedException known) {
      return known;
    } else if (problem instanceof RepeatedFailureException repeated) {
      return OperationInterruptedException.keepsFailing(repeated.explanation());
    } else if (problem instanceof BigQueryFailureException failure) {
      // The usual advice names the merge predicate, which no operation's cost depends on.
      if (failure.kind() == FailureKind.BYTES_LIMIT) {
        return OperationInterruptedException.failure(
            failure.detail() + " Raise or remove the table's maximumBytesBilled.");
      }
      return failure.kind().temporary()
          ? OperationInterruptedException.retry(failure.explanation())
          : OperationInterruptedException.failure(failure.explanation());
    } else if (problem instanceof SourceException failure) {
      return OperationInterruptedException.retry(failure.explanation());
    } else if (problem instanceof RefusedException refusal) {
      return OperationInterruptedException.retry(refusal.detail());
    } else if (problem instanceof DataAccessException || problem instanceof TransactionException) {
      LOG.warn("An operation on {} could not use Lopper's database", table.name(), problem);
      return OperationInterruptedException.retry(
          "Lopper's own database failed. Lopper keeps trying.");
    }
    LOG.error("An operation on {} failed unexpectedly", table.name(), problem);
    return OperationInterruptedException.retry(
        "An unexpected fault, whose details are in the log: " + problem.getClass().getSimpleName());
  }

  private void retry(
      ReplicatedTable table,
      Operation operation,
      String error,
      RuntimeException problem,
      int failures) {
    int most = problem instanceof SourceException ? MAX_SOURCE_FAILURES : MAX_FAILURES;
    Duration wait = Backoff.after(Backoff.firstWait(problem), failures);
    if (failures >= most && operation.ending() == null && !mustFinish(operation)) {
      fail(table, operation, "Stopped after repeated failures so that merges can resume. " + error);
    } else {
      operationTransitions.failed(operation, error, clock.instant().plus(wait));
    }
  }

  private void fail(ReplicatedTable table, Operation operation, String error) {
    if (mustFinish(operation) || operation.ending() != null) {
      operationTransitions.hold(table, operation, HoldCause.OPERATION_FAILED, error);
    } else {
      store.beginEnding(operation.id(), OperationState.FAILED, error, null);
    }
  }

  // A verification only reads, so its failures are no reason to keep changes waiting.
  private void giveUp(ReplicatedTable table, Operation operation, String error) {
    if (operation.kind() == OperationKind.VERIFICATION) {
      fail(table, operation, error);
    } else {
      operationTransitions.hold(
          table, operation, HoldCause.REPEATED_FAILURE, error + " Fix the cause.");
    }
  }

  private boolean mustFinish(Operation operation) {
    return operation.kind().essential() || reached(operation) != CancelPolicy.ANY_TIME;
  }

  private CancelPolicy reached(Operation operation) {
    return store.find(operation.id()).orElseThrow().stopping();
  }

  private boolean isThirdStart(Operation operation) {
    return operation.reason().startsWith(FRESH_START)
        && store.before(operation.tableId(), operation.id(), 1).stream()
            .anyMatch(earlier -> earlier.reason().startsWith(FRESH_START));
  }

  private void startOver(ReplicatedTable table, Operation operation, String why) {
    if (isThirdStart(operation) && !steps.outcomes(operation.id()).containsKey(GAVE_UP)) {
      steps.add(operation.id(), GAVE_UP, "true");
      giveUp(table, operation, "It was started 3 times, and failed each time. " + why);
      return;
    }
    store.beginEnding(operation.id(), OperationState.FAILED, why + " Lopper started over.", null);
    long next =
        store.add(
            operation.tableId(),
            operation.kind(),
            operation.request(),
            FRESH_START + why,
            operation.requestedBy());
    // A target that was left part-written stays so until the new one is done.
    store.limitStopping(next, reached(operation));
    if (operation.reason().startsWith(FRESH_START)) {
      store.failed(next, why, clock.instant().plus(BETWEEN_FRESH_STARTS));
    }
  }
}
