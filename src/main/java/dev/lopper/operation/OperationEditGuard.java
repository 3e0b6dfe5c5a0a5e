package dev.lopper.operation;

import dev.lopper.run.TemporaryTables;
import dev.lopper.schema.Column;
import dev.lopper.support.RefusedException;
import dev.lopper.table.HoldCause;
import dev.lopper.table.Holds;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableSettings;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** What an edit of a table means for the operation that has it. */
@Component
public class OperationEditGuard {

  private final OperationStore store;
  private final TemporaryTables temporaryTables;

  private final Holds holds;

  OperationEditGuard(OperationStore store, TemporaryTables temporaryTables, Holds holds) {
    this.temporaryTables = temporaryTables;
    this.store = store;

    this.holds = holds;
  }

  public void saved(@Nullable ReplicatedTable before, ReplicatedTable table) {
    if (before == null) {
      return;
    }
    for (Operation operation : store.unfinished(before.id())) {
      if (operation.ending() == null && !sameRows(before.settings(), table.settings())) {
        throw RefusedException.conflict(
            ("The target, key, source, mode, deletes, metadata columns and excluded, included or hashed columns cannot change during a %s."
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

  /** The caller has locked the table's state. */
  public void deleting(ReplicatedTable table, boolean force) {
    for (Operation operation : store.unfinished(table.id())) {
      if (!force) {
        refuseInMidSwap(operation);
        refuseUnlessCancellable(operation);
      }
    }
    temporaryTables.dropAfterCommit(table);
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
        && before.samePrivacy(after)
        && before.metadata().equals(after.metadata())
        && before.mode() == after.mode()
        && excluded(before).equals(excluded(after));
  }

  private static Set<String> excluded(TableSettings settings) {
    return settings.excludedColumns().stream().map(Column::fold).collect(Collectors.toSet());
  }
}
