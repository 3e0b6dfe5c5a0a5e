package dev.lopper.merge.batch;

import dev.lopper.change.Change;
import dev.lopper.change.Deletes;
import dev.lopper.change.HistoryOp;
import dev.lopper.change.Key;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.inbox.QuarantineCause;
import dev.lopper.schema.Value;
import dev.lopper.table.TableSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Gives the changes that a flush has written, each for one key: a primary-key update is a delete
 * and an insert. It gives exactly what {@link QuarantineAdditions} does not keep.
 */
final class WrittenChanges implements ChangeScreening.Listener {
  private final TableSettings settings;
  private final Set<Key> unwritable;
  private final Map<BatchPosition, Row> movedRows;
  private final Map<BatchPosition, Change> asSent;
  private final Consumer<Change> reader;

  /** Those of unwritable keys. A hard truncate after them shows that they were not at fault. */
  private final List<Change> held = new ArrayList<>();

  /** {@code asSent} has the changes that were released without their bad values. */
  WrittenChanges(
      TableSettings settings,
      Set<Key> unwritable,
      Map<BatchPosition, Row> movedRows,
      Map<BatchPosition, Change> asSent,
      Consumer<Change> reader) {
    this.settings = settings;
    this.unwritable = unwritable;
    this.movedRows = movedRows;
    this.asSent = asSent;
    this.reader = reader;
  }

  @Override
  public void accepted(AcceptedChange accepted, Set<BatchPosition> superseded) {
    Change change = accepted.converted();
    if (accepted.moves()) {
      if (change.op() != Op.MOVE_IN) {
        pass(accepted.source(), change.asDelete(accepted.sourceImage(settings.primaryKey())));
      }
      change =
          change
              .as(Op.UPSERT, null, Objects.requireNonNull(movedRows.get(accepted.position())))
              .shownAs(HistoryOp.INSERT);
    }
    pass(accepted.keys().get(0), withOwnValues(change, accepted));
  }

  /** A released change may hold a later change's value, which its row did not have then. */
  private Change withOwnValues(Change change, AcceptedChange accepted) {
    Change sent = asSent.get(accepted.position());
    Row row = change.after();
    if (sent == null || row == null) {
      return change;
    }
    Value[] values = row.values().toArray(Value[]::new);
    for (int i = 0; i < values.length; i++) {
      String name = row.columns().get(i).name();
      Value own = sent.subject().get(name);
      boolean later = own.known() || (own == Value.WITHHELD && sent.before() == null);
      if (later && !own.equals(accepted.original().subject().get(name))) {
        values[i] = Value.WITHHELD;
      }
    }
    return change.as(change.op(), change.before(), Row.of(row.columns(), values));
  }

  private void pass(Key key, Change change) {
    if (unwritable.contains(key)) {
      held.add(change);
    } else {
      reader.accept(change);
    }
  }

  @Override
  public void refused(
      BatchPosition position, Change change, QuarantineCause cause, String reason) {}

  @Override
  public void truncated(Change truncate, Set<Key> blocked) {
    if (settings.deletes() == Deletes.HARD) {
      held.forEach(reader);
      held.clear();
    }
  }

  @Override
  public void sawTruncate(Change truncate) {
    reader.accept(truncate);
  }
}
