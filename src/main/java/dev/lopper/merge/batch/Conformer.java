package dev.lopper.merge.batch;

import dev.lopper.change.Change;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.schema.BadValueException;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Value;
import dev.lopper.schema.Values;
import dev.lopper.table.TableSettings;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Fits changes to the target's columns, which may have changed since they were accepted. */
final class Conformer {
  private final TableSettings settings;
  private final Columns columns;
  private Columns lastFitting;

  Conformer(TableSettings settings, Columns columns) {
    this.settings = settings;
    this.columns = columns;
    this.lastFitting = columns;
  }

  /** Throws {@link BadValueException} if the change cannot be written. */
  Change fit(Change change) {
    Row after = change.after() == null ? null : fit(change.after(), true);
    for (int i = 0; after != null && i < columns.size(); i++) {
      check(columns.get(i), after.get(i), change.op() == Op.INSERT);
    }
    return new Change(change.op(), hint(change.before()), after);
  }

  private @Nullable Row hint(@Nullable Row row) {
    return row == null ? null : fit(row, false);
  }

  private Row fit(Row row, boolean strictly) {
    if (fits(row.columns())) {
      return new Row(columns, row.values());
    }
    Value[] values = Row.unsent(columns);
    for (int i = 0; i < row.columns().size(); i++) {
      Column from = row.columns().get(i);
      int position = columns.indexOf(from.name());
      try {
        if (position >= 0) {
          values[position] = Values.convert(row.get(i), from, columns.get(position));
        } else if (!(row.get(i) instanceof Value.Absent) && !dropped(from)) {
          throw new BadValueException("The table has no such column.");
        }
      } catch (BadValueException fault) {
        if (strictly || settings.inKey(from)) {
          throw new BadValueException("Column '" + from.name() + "': " + fault.reason());
        }
      }
    }
    return Row.of(columns, values);
  }

  // The rows of a segment share their columns, so most comparisons end at identity.
  private boolean fits(Columns shape) {
    if (!Objects.equals(shape, lastFitting)) {
      return false;
    }
    lastFitting = shape;
    return true;
  }

  private boolean dropped(Column column) {
    return settings.excludes(column) || settings.newColumns() == TableSettings.NewColumns.IGNORE;
  }

  private static void check(Column column, Value value, boolean wholeRow) {
    if (column.required() && (value == Value.NULL || (wholeRow && value == Value.UNSENT))) {
      throw new BadValueException("Column '" + column.name() + "' is REQUIRED, and would be NULL.");
    }
    if (wholeRow && value == Value.WITHHELD) {
      throw new BadValueException(
          "Column '"
              + column.name()
              + "' holds a TOAST placeholder, and a new row has no value to keep.");
    }
  }
}
