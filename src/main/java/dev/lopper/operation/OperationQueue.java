package dev.lopper.operation;

import dev.lopper.access.Actor;
import dev.lopper.access.AuditLog;
import dev.lopper.support.RefusedException;
import dev.lopper.support.StoredJson;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableStates;
import java.util.List;
import java.util.Map;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Asks for operations. A table runs its own in the order asked. */
@Service
@Transactional
public class OperationQueue {
  private final OperationStore store;
  private final OperationTransitions transitions;
  private final Operations operations;
  private final TableStates states;
  private final AuditLog audit;

  OperationQueue(
      OperationStore store,
      OperationTransitions transitions,
      Operations operations,
      TableStates states,
      AuditLog audit) {
    this.store = store;
    this.transitions = transitions;
    this.operations = operations;
    this.states = states;
    this.audit = audit;
  }

  /** A request that is repeated while it is under way gives the same operation. */
  public OperationView add(
      ReplicatedTable table, OperationKind kind, Object request, String reason) {
    String wanted = StoredJson.write(request);
    for (Operation earlier : open(table, kind)) {
      if (earlier.request().equals(wanted)) {
        return operations.get(table, earlier.id());
      }
      if (!kind.essential()) {
        throw RefusedException.conflict(
            "Another %s is under way. Let it finish, or cancel it.".formatted(kind.word()));
      }
    }
    return enqueue(table, kind, wanted, reason);
  }

  /** The same where what an earlier one has read may be out of date. It never refuses. */
  public void supersede(ReplicatedTable table, OperationKind kind, Object request, String reason) {
    List<Operation> earlier = open(table, kind);
    enqueue(table, kind, StoredJson.write(request), reason);
    for (Operation outdated : earlier) {
      if (outdated.cancellable()) {
        stop(table, outdated, "A newer " + kind.word() + " took its place.");
      }
    }
  }

  /** Stops those of a kind at whatever step they are. With {@code again}, each is queued anew. */
  public void interrupt(ReplicatedTable table, OperationKind kind, boolean again, String why) {
    for (Operation operation : open(table, kind)) {
      if (!again || operation.state() != OperationState.QUEUED) {
        stop(table, operation, why);
        if (again) {
          long next =
              store.add(
                  table.id(),
                  kind,
                  operation.request(),
                  operation.reason(),
                  operation.requestedBy());
          store.limitStopping(next, operation.stopping());
        }
      }
    }
  }

  public void startNext(ReplicatedTable table) {
    lock(table);
    transitions.startNext(table);
  }

  /** For work that only reads. It keeps no merge, edit or other operation waiting. */
  public void startInBackground(
      ReplicatedTable table, OperationKind kind, Object request, String reason) {
    lock(table);
    long id = record(table, kind, StoredJson.write(request), reason);
    transitions.startInBackground(table, kind, id);
  }

  public void cancelBackground(ReplicatedTable table, String why) {
    lock(table);
    store.inBackground(table.id()).forEach(operation -> stop(table, operation, why));
  }

  /** Locks the table, and says whether one of a kind has yet to get to its end. */
  public boolean has(ReplicatedTable table, OperationKind kind) {
    return !open(table, kind).isEmpty();
  }

  private OperationView enqueue(
      ReplicatedTable table, OperationKind kind, String request, String reason) {
    long id = record(table, kind, request, reason);
    transitions.startNext(table);
    return operations.get(table, id);
  }

  private long record(ReplicatedTable table, OperationKind kind, String request, String reason) {
    long id = store.add(table.id(), kind, request, reason, Actor.currentName());
    audit.record(
        "start " + kind.word(), "table", table.name(), null, Map.of("id", id, "reason", reason));
    return id;
  }

  void stop(ReplicatedTable table, Operation operation, String why) {
    if (operation.state() == OperationState.HELD) {
      transitions.proceed(table, operation);
    }
    store.beginEnding(operation.id(), OperationState.CANCELLED, why, null);
    if (operation.state() == OperationState.QUEUED) {
      transitions.end(table, operation);
    }
  }

  private List<Operation> open(ReplicatedTable table, OperationKind kind) {
    lock(table);
    return store.unfinished(table.id()).stream()
        .filter(operation -> operation.kind() == kind && operation.ending() == null)
        .toList();
  }

  void lock(ReplicatedTable table) {
    if (states.lock(table.id()).isEmpty()) {
      throw RefusedException.notFound("table", table.name());
    }
  }
}
