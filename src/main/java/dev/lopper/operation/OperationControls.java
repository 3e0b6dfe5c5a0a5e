package dev.lopper.operation;

import dev.lopper.access.Actor;
import dev.lopper.access.AuditLog;
import dev.lopper.support.RefusedException;
import dev.lopper.table.ReplicatedTable;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** What a user can do with an operation that has been asked for. */
@Service
@Transactional
public class OperationControls {
  private final OperationQueue queue;
  private final OperationTransitions transitions;
  private final Procedures procedures;
  private final Operations operations;
  private final AuditLog audit;

  OperationControls(
      OperationQueue queue,
      OperationTransitions transitions,
      Procedures procedures,
      Operations operations,
      AuditLog audit) {
    this.queue = queue;
    this.transitions = transitions;
    this.procedures = procedures;
    this.operations = operations;
    this.audit = audit;
  }

  public OperationView cancel(ReplicatedTable table, long id) {
    queue.lock(table);
    Operation operation = operations.stored(table, id);
    if (operation.ending() != OperationState.CANCELLED) {
      if (!operation.cancellable()) {
        throw RefusedException.conflict(
            operation.ending() != null
                ? "The operation has already ended."
                : "The operation has begun to change the target, and must be left to finish.");
      }
      audit.record("cancel " + operation.kind().word(), "table", table.name(), null, null);
      procedures.cancelled(operation, table);
      queue.stop(table, operation, "Cancelled by " + Actor.currentName() + ".");
    }
    return operations.get(table, id);
  }

  /** Takes up a held operation where it stopped, or ends its wait after a failure. */
  public OperationView retry(ReplicatedTable table, long id) {
    queue.lock(table);
    Operation operation = operations.stored(table, id);
    if (operation.state().over()) {
      throw RefusedException.conflict("The operation has already ended. Start another.");
    }
    if (operation.state() != OperationState.QUEUED && operation.error() != null) {
      audit.record("retry " + operation.kind().word(), "table", table.name(), null, null);
      transitions.proceed(table, operation);
    }
    return operations.get(table, id);
  }
}
