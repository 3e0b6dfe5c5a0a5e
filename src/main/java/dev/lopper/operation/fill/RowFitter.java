package dev.lopper.operation.fill;

import dev.lopper.change.Row;
import dev.lopper.schema.BadValueException;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import dev.lopper.schema.Values;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns whole rows into values of a target's columns. One row that did not fit would fail a load.
 */
final class RowFitter {
  private static final Value NOT_A_NUMBER = new Value.Scalar("NaN");

  private final Columns columns;
  private final boolean[] inKey;
  private final int[] positions;
  private final boolean[] converts;
  private @Nullable Columns mapped;

  RowFitter(Columns columns, List<String> key) {
    this.columns = columns;
    this.inKey = new boolean[columns.size()];
    this.positions = new int[columns.size()];
    this.converts = new boolean[columns.size()];
    key.forEach(name -> inKey[columns.indexOf(name)] = true);
  }

  /** Throws {@link BadValueException}. A column that the row lacks is unsent. */
  List<Value> fit(Row row) {
    map(row.columns());
    Value[] values = new Value[columns.size()];
    for (int i = 0; i < values.length; i++) {
      Value value = positions[i] < 0 ? Value.UNSENT : row.get(positions[i]);
      try {
        if (converts[i]) {
          value = Values.convert(value, row.columns().get(positions[i]), columns.get(i));
        }
        values[i] = checked(i, value);
      } catch (BadValueException fault) {
        throw new BadValueException("Column '" + columns.get(i).name() + "': " + fault.reason());
      }
    }
    return List.of(values);
  }

  private Value checked(int position, Value value) {
    Column column = columns.get(position);
    if (value == Value.WITHHELD) {
      throw new BadValueException("It holds a TOAST placeholder in place of its value.");
    }
    if (value instanceof Value.Absent) {
      if (column.required() || inKey[position]) {
        throw new BadValueException("It is NULL, but the column is REQUIRED or part of the key.");
      }
      return value;
    }
    if (inKey[position] && column.type() == Type.FLOAT64 && value.equals(NOT_A_NUMBER)) {
      throw new BadValueException("It is NaN, which as a key matches no row.");
    }
    return value;
  }

  // Rows that are read together share their columns, so the comparison ends at identity.
  private void map(Columns from) {
    if (mapped == null || !from.equals(mapped)) {
      for (int i = 0; i < columns.size(); i++) {
        positions[i] = from.indexOf(columns.get(i).name());
        converts[i] = positions[i] >= 0 && !from.get(positions[i]).equals(columns.get(i));
      }
    }
    mapped = from;
  }
}
