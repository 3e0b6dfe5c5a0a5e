package dev.lopper.merge.batch;

import dev.lopper.change.Change;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Value;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A rejected or waiting change, in the form in which it will be merged if it is released. */
final class HeldChange {
  final BatchPosition position;

  /** The row whose key it gives up, if it is a primary-key update that must delete that row. */
  private final @Nullable Row formerKey;

  private Change original;
  private Change change;
  private boolean writes = true;

  HeldChange(BatchPosition position, Change change, @Nullable Row formerKey) {
    this.position = position;
    this.original = change;
    this.change = change;
    this.formerKey = formerKey;
  }

  Change change() {
    return change;
  }

  void replaceWith(Change newer) {
    original = newer;
    change = newer;
  }

  /** One that BigQuery refused together with its old key's row is stored as waiting. */
  boolean isStoredKeyUpdate() {
    return position.entryId() != null && formerKey != null;
  }

  void rewrite(Change other) {
    change = other;
  }

  /** Takes a later change's value in place of its own. */
  void take(Column column, Value value) {
    Row cell = Row.of(Columns.of(List.of(column)), value);
    change = change.as(change.op(), change.before(), change.subject().overlaidWith(cell));
  }

  /** Gives up a value, so that a softly deleted row keeps the last one that could be stored. */
  void omit(String name, Columns target) {
    if (change.op() == Op.INSERT && target.find(name).filter(Column::required).isPresent()) {
      makeUpsert(target);
    }
    change.subject().columns().find(name).ifPresent(column -> take(column, Value.UNSENT));
  }

  /** Makes an insert write the same row without claiming that its key is new. */
  void makeUpsert(Columns target) {
    if (change.op() == Op.INSERT) {
      Row after = change.subject();
      List<Column> unsent =
          target.list().stream()
              .filter(column -> !column.required() && after.get(column.name()) == Value.UNSENT)
              .toList();
      Row nulls = new Row(Columns.of(unsent), unsent.stream().map(column -> Value.NULL).toList());
      change = change.as(Op.UPSERT, null, after.overlaidWith(nulls));
    }
  }

  /** For a change to a row that the target will never have. */
  void dropWrite() {
    writes = false;
  }

  boolean hasOwnValues() {
    return change.equals(original);
  }

  boolean rewritten() {
    return !writes || !hasOwnValues();
  }

  /** Empty if nothing is left of it. */
  Optional<Change> released() {
    return writes ? Optional.of(change) : Optional.ofNullable(formerKey).map(change::asDelete);
  }
}
