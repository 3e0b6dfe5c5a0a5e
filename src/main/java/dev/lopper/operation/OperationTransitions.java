package dev.lopper.operation;

import dev.lopper.inbox.MergeBarriers;
import dev.lopper.run.DispatchSignal;
import dev.lopper.run.RunInterruptedException;
import dev.lopper.run.Runs;
import dev.lopper.table.HoldCause;
import dev.lopper.table.Holds;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableStates;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.springframework.stereotype.Service;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Changes an operation and its table's state together. A table stays reserved from the moment an
 * operation is asked for until the last one in its queue has ended. One that runs in the background
 * is in no queue, and leaves the table's state alone.
 */
@Service
class OperationTransitions {
  private final OperationStore store;
  private final TableStates states;
  private final Runs runs;
  private final TransactionTemplate transaction;
  private final DispatchSignal signal;
  private final Holds holds;
  private final MergeBarriers barriers;

  OperationTransitions(
      OperationStore store,
      TableStates states,
      Runs runs,
      TransactionTemplate transaction,
      DispatchSignal signal,
      Holds holds,
      MergeBarriers barriers) {
    this.barriers = barriers;
    this.signal = signal;
    this.store = store;
    this.states = states;
    this.runs = runs;
    this.transaction = transaction;
    this.holds = holds;
  }

  /** The compare-and-set: runs in a transaction, unless another worker has taken over. */
  <T> T getAsHolder(Operation held, Supplier<T> change) {
    return Objects.requireNonNull(
        transaction.execute(
            status -> {
              states.lock(held.tableId());
              if (store.find(held.id()).filter(now -> now.holder() == held.holder()).isEmpty()) {
                throw RunInterruptedException.ended();
              }
              return change.get();
            }));
  }

  void asHolder(Operation held, Runnable change) {
    getAsHolder(
        held,
        () -> {
          change.run();
          return true;
        });
  }

  /** The caller holds the table's lock, as it does for all that follow. */
  void startNext(ReplicatedTable table) {
    List<Operation> queue = store.unfinished(table.id());
    // Any other would find a target, or pending changes, whose columns are out of date.
    boolean onlyMigration = barriers.has(table.id());
    Operation next =
        queue.stream()
            .filter(each -> !onlyMigration || each.kind() == OperationKind.MIGRATION)
            .findFirst()
            .orElse(null);
    if (next != null && queue.stream().allMatch(each -> each.state() == OperationState.QUEUED)) {
      if (!states.reserve(table.id(), next.kind().word())) {
        throw new IllegalStateException("The table " + table.name() + " is reserved already");
      }
      store.start(next.id(), runs.start(table, next.kind().name()));
      signal.send();
    }
  }

  void startInBackground(ReplicatedTable table, OperationKind kind, long id) {
    store.moveToBackground(id);
    store.start(id, runs.start(table, kind.name()));
    signal.send();
  }

  void failed(Operation operation, String error, Instant retryAt) {
    store.failed(operation.id(), error, retryAt);
    if (!operation.background()) {
      states.failed(operation.tableId(), error, retryAt);
    }
  }

  void hold(ReplicatedTable table, Operation operation, HoldCause cause, String error) {
    store.hold(operation.id(), cause, error);
    if (operation.background()) {
      return;
    }
    holds.place(
        table.id(),
        cause,
        "The %s has stopped. %s Then resume the table.".formatted(operation.kind().word(), error));
  }

  /** Forgets a failure, and the hold that it caused. */
  void proceed(ReplicatedTable table, Operation operation) {
    if (store.heldFor(operation.id(), HoldCause.REPEATED_FAILURE)) {
      holds.release(table.id(), HoldCause.REPEATED_FAILURE);
    }
    store.proceed(operation.id());
    if (!operation.background()) {
      states.succeeded(table.id());
      holds.release(table.id(), HoldCause.OPERATION_FAILED);
    }
  }

  void end(ReplicatedTable table, Operation operation) {
    store.end(operation);
    if (operation.state() != OperationState.QUEUED && !operation.background()) {
      states.release(table.id(), operation.kind().word());
      states.succeeded(table.id());
      signal.send();
      startNext(table);
    }
  }
}
