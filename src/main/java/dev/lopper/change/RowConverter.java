package dev.lopper.change;

import dev.lopper.schema.Adjuster;
import dev.lopper.schema.Adjustments;
import dev.lopper.schema.BadValueException;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import dev.lopper.schema.Values;
import java.util.List;
import java.util.function.Predicate;

/**
 * Converts rows to a target's columns, which may differ from those that they were read with. It
 * throws {@link BadValueException} for a row that the target cannot store, since one such row would
 * fail a whole load. It is not thread-safe.
 */
public final class RowConverter {
  private static final Value NOT_A_NUMBER = new Value.Scalar("NaN");

  private final Columns columns;
  private final Predicate<Column> ignored;
  private final boolean[] inKey;
  private final Adjuster adjuster = Adjuster.counting();
  private Mapping mapping;
  private Adjustments adjustments = Adjustments.NONE;

  /**
   * For each of the target's columns, where rows of one shape have it and whether its type differs.
   */
  private final class Mapping {
    private final int[] positions = new int[columns.size()];
    private final boolean[] converts = new boolean[columns.size()];
    private final List<Column> unknown;
    private final boolean identical;
    private Columns from;

    Mapping(Columns from) {
      this.from = from;
      this.identical = from.equals(columns);
      this.unknown = columns.lacking(from.list()).stream().filter(ignored.negate()).toList();
      for (int i = 0; i < columns.size(); i++) {
        positions[i] = from.indexOf(columns.get(i).name());
        converts[i] = positions[i] >= 0 && !from.get(positions[i]).equals(columns.get(i));
      }
    }
  }

  /**
   * A value for a column that the target lacks is a fault, unless the column is {@code ignored}.
   */
  public RowConverter(Columns columns, List<String> key, Predicate<Column> ignored) {
    this.columns = columns;
    this.ignored = ignored;
    this.inKey = new boolean[columns.size()];
    key.stream().mapToInt(columns::indexOf).filter(i -> i >= 0).forEach(i -> inKey[i] = true);
    this.mapping = new Mapping(columns);
  }

  /**
   * The image before is only a hint, so a value of it that does not fit becomes unsent, unless it
   * is in the key.
   */
  public Change change(Change change) {
    adjustments = Adjustments.NONE;
    Row after = change.after() == null ? null : convert(change.after(), true);
    boolean inserts = change.op() == Op.INSERT;
    for (int i = 0; after != null && i < columns.size(); i++) {
      Column column = columns.get(i);
      Value value = after.get(i);
      if (column.required() && (value == Value.NULL || (inserts && value == Value.UNSENT))) {
        throw new BadValueException(
            "Column '" + column.name() + "' is REQUIRED, and would be NULL.");
      }
      if (inserts && value == Value.WITHHELD) {
        throw new BadValueException(
            "Column '%s' holds a TOAST placeholder, and a new row has no value to keep."
                .formatted(column.name()));
      }
    }
    return change.as(
        change.op(), change.before() == null ? null : convert(change.before(), false), after);
  }

  /** For a row that is copied and not changed. A column that it lacks is unsent. */
  public Row wholeRow(Row row) {
    adjustments = Adjustments.NONE;
    Row converted = convert(row, true);
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      Value value = converted.get(i);
      if (value == Value.WITHHELD) {
        throw fault(column, "It holds a TOAST placeholder in place of its value.");
      }
      if (value instanceof Value.Absent && (column.required() || inKey[i])) {
        throw fault(column, "It is NULL, but the column is REQUIRED or part of the key.");
      }
      if (inKey[i] && column.type() == Type.FLOAT64 && value.equals(NOT_A_NUMBER)) {
        throw fault(column, "It is NaN, which as a key matches no row.");
      }
    }
    return converted;
  }

  /** The values that the last change or row is written with, but that had to be adjusted. */
  public Adjustments adjustments() {
    return adjustments;
  }

  private Row convert(Row row, boolean strictly) {
    if (!row.columns().equals(mapping.from)) {
      mapping = new Mapping(row.columns());
    }
    // Rows that are read together share their columns, so the next comparison ends at identity.
    mapping.from = row.columns();
    if (mapping.identical) {
      return new Row(columns, row.values());
    }
    for (Column column : mapping.unknown) {
      if (strictly && !(row.get(column.name()) instanceof Value.Absent)) {
        throw fault(column, "The table has no such column.");
      }
    }
    adjuster.take();
    Value[] values = Row.unsent(columns);
    for (int i = 0; i < values.length; i++) {
      int position = mapping.positions[i];
      try {
        if (mapping.converts[i]) {
          values[i] =
              Values.convert(
                  row.get(position),
                  row.columns().get(position),
                  columns.get(i),
                  inKey[i] ? Adjuster.EXACT : adjuster);
        } else if (position >= 0) {
          values[i] = row.get(position);
        }
      } catch (BadValueException bad) {
        if (strictly || inKey[i]) {
          throw fault(columns.get(i), bad.reason());
        }
      }
    }
    if (strictly) {
      adjustments = adjuster.take();
    }
    return Row.of(columns, values);
  }

  private static BadValueException fault(Column column, String reason) {
    return new BadValueException("Column '" + column.name() + "': " + reason);
  }
}
