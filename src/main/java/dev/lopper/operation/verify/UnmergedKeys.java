package dev.lopper.operation.verify;

import dev.lopper.change.Change;
import dev.lopper.change.Key;
import dev.lopper.change.Op;
import dev.lopper.inbox.Inbox;
import dev.lopper.inbox.QuarantineClaims;
import dev.lopper.run.RunInterruptedException;
import dev.lopper.schema.BadValueException;
import dev.lopper.table.ReplicatedTable;
import java.util.List;
import java.util.function.Consumer;
import org.springframework.stereotype.Component;

/** The keys whose changes have yet to reach a table's target. */
@Component
class UnmergedKeys {
  private final Inbox inbox;
  private final QuarantineClaims quarantine;

  UnmergedKeys(Inbox inbox, QuarantineClaims quarantine) {
    this.inbox = inbox;
    this.quarantine = quarantine;
  }

  /** The keys of all changes in the inbox. */
  void keys(ReplicatedTable table, Consumer<Key> reader) {
    inInbox(table, change -> touched(change, table).forEach(reader));
  }

  /**
   * The keys of the inserts in the inbox, and of those in the quarantine, which may be retried. So
   * may a primary-key update there, which then reads its old key's row.
   */
  void inserts(ReplicatedTable table, Consumer<Key> reader) {
    Consumer<Change> ifInsert =
        change -> {
          if (change.op() == Op.INSERT) {
            touched(change, table).forEach(reader);
          }
        };
    inInbox(table, ifInsert);
    quarantine.forEach(
        table.id(),
        entry -> {
          List<Key> keys = touched(entry.change(), table);
          if (entry.change().op() == Op.INSERT || keys.size() > 1) {
            keys.forEach(reader);
          }
        });
  }

  private void inInbox(ReplicatedTable table, Consumer<Change> reader) {
    inbox.forEach(
        table.id(),
        change -> {
          if (change.op() == Op.TRUNCATE) {
            throw RunInterruptedException.failure(
                "A TRUNCATE is waiting to be merged. Try again after it.");
          }
          reader.accept(change);
        });
  }

  private static List<Key> touched(Change change, ReplicatedTable table) {
    try {
      return Key.touchedBy(change, table.settings().primaryKey());
    } catch (BadValueException unusableKey) {
      return List.of();
    }
  }
}
