package dev.lopper.operation;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.DestinationClients;
import dev.lopper.schema.Column;
import dev.lopper.schema.TableName;
import dev.lopper.support.RefusedException;
import dev.lopper.table.HoldCause;
import dev.lopper.table.Holds;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableSettings;
import dev.lopper.table.TableStates;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** What an edit of a table means for the operation that has it. */
@Component
public class OperationEditGuard {
  private static final Logger LOG = LoggerFactory.getLogger(OperationEditGuard.class);

  private final OperationStore store;
  private final StepStore steps;
  private final TableStates states;
  private final DestinationClients destinationClients;
  private final Holds holds;

  OperationEditGuard(
      OperationStore store,
      StepStore steps,
      TableStates states,
      DestinationClients destinationClients,
      Holds holds) {
    this.steps = steps;
    this.store = store;
    this.states = states;
    this.destinationClients = destinationClients;
    this.holds = holds;
  }

  public void saved(@Nullable ReplicatedTable before, ReplicatedTable table) {
    if (before == null) {
      return;
    }
    for (Operation operation : store.unfinished(before.id())) {
      if (operation.ending() == null && !sameRows(before.settings(), table.settings())) {
        throw RefusedException.conflict(
            ("The target, key, source, deletes and excluded columns cannot change during a %s."
                    + " Let it finish, or cancel it.")
                .formatted(operation.kind().word()));
      }
      if (operation.ending() == null
          && operation.kind() == OperationKind.BACKFILL
          && table.settings().adoptsTarget()
          && !before.settings().adoptsTarget()) {
        throw RefusedException.conflict(
            "A backfill is under way, and may delete the keys that the source lacks."
                + " Cancel it, and then set source.backfill to false.");
      }
    }
    // Of all the settings, only this one can be why an operation is held.
    if (!Objects.equals(
        before.settings().maximumBytesBilled(), table.settings().maximumBytesBilled())) {
      takeUpAgain(before.id());
    }
  }

  public void resumed(ReplicatedTable table) {
    takeUpAgain(table.id());
  }

  public void deleting(ReplicatedTable table, boolean force) {
    states.lock(table.id());
    for (Operation operation : store.unfinished(table.id())) {
      if (!force) {
        refuseInMidSwap(operation);
        refuseUnlessCancellable(operation);
      }
      List<TableName> scratch = steps.scratch(operation.id());
      TransactionSynchronizationManager.registerSynchronization(
          new TransactionSynchronization() {
            @Override
            public void afterCommit() {
              scratch.forEach(name -> drop(table, name));
            }
          });
    }
  }

  // An empty table would take the name that the copy is about to get.
  public void refuseToCreateTarget(ReplicatedTable table) {
    store.unfinished(table.id()).forEach(OperationEditGuard::refuseInMidSwap);
  }

  private static void refuseInMidSwap(Operation operation) {
    if (operation.stopping() == CancelPolicy.NEVER) {
      throw RefusedException.conflict(
          "A table swap is in progress. Let the %s finish first; if it is held, resume the table."
              .formatted(operation.kind().word()));
    }
  }

  private static void refuseUnlessCancellable(Operation operation) {
    if (operation.ending() == null && !operation.cancellable()) {
      throw RefusedException.conflict(
          "The %s has rows that are not in the target yet. Let it finish, or delete with force=true."
              .formatted(operation.kind().word()));
    }
  }

  private void drop(ReplicatedTable table, TableName scratch) {
    try {
      destinationClients.open(table.settings().destination()).catalog().drop(scratch);
    } catch (BigQueryFailureException failure) {
      LOG.warn("Could not drop {}, which expires by itself", scratch);
    }
  }

  private void takeUpAgain(long tableId) {
    store.unfinished(tableId).stream()
        .filter(operation -> operation.state() == OperationState.HELD)
        .forEach(operation -> store.proceed(operation.id()));
    holds.release(tableId, HoldCause.OPERATION_FAILED);
  }

  private static boolean sameRows(TableSettings before, TableSettings after) {
    return before.sameTarget(after)
        && before.sameSource(after)
        && before.deletes() == after.deletes()
        && excluded(before).equals(excluded(after));
  }

  private static Set<String> excluded(TableSettings settings) {
    return settings.excludedColumns().stream().map(Column::fold).collect(Collectors.toSet());
  }
}
