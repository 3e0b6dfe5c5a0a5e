package dev.lopper.change;

import dev.lopper.schema.BadValueException;
import dev.lopper.schema.Column;
import dev.lopper.schema.Interval;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A row's identity. Two keys are equal exactly when BigQuery's {@code =} would match them. */
public record Key(List<String> parts) {
  public Key {
    parts = List.copyOf(parts);
  }

  /**
   * Throws {@link BadValueException} for a part that is missing, NULL or NaN: it would never match.
   */
  public static Key of(Row row, List<String> keyColumns) {
    List<String> parts = new ArrayList<>(keyColumns.size());
    for (String name : keyColumns) {
      int position = row.columns().indexOf(name);
      if (position < 0 || !row.get(position).known()) {
        throw new BadValueException("The key column '" + name + "' is missing.");
      }
      addParts(parts, row.columns().get(position), row.get(position));
    }
    return new Key(parts);
  }

  /** A key of one column. */
  public static Key of(Column column, Value value) {
    List<String> parts = new ArrayList<>();
    addParts(parts, column, value);
    return new Key(parts);
  }

  /**
   * Throws as {@link #of} would for this part, without building a key for each row that is read.
   */
  public static void check(Row row, String keyColumn) {
    if (!(row.get(keyColumn) instanceof Value.Scalar scalar) || scalar.text().equals("NaN")) {
      of(row, List.of(keyColumn));
    }
  }

  /**
   * The key that a change moves its row away from, if it is a primary-key update. A part that
   * {@code before} leaves out is taken as unchanged.
   */
  public static Optional<Row> formerImage(Change change, List<String> keyColumns) {
    Row before = change.before();
    Row after = change.after();
    if (before == null || after == null || change.op() == Op.INSERT) {
      return Optional.empty();
    }
    Value[] values = before.values().toArray(Value[]::new);
    for (String name : keyColumns) {
      int position = before.columns().indexOf(name);
      if (position < 0) {
        return Optional.empty();
      }
      if (values[position] instanceof Value.Absent) {
        values[position] = after.get(name);
      }
    }
    Row former = Row.of(before.columns(), values);
    boolean same = of(former, keyColumns).equals(of(after, keyColumns));
    return same && change.op() != Op.MOVE_IN ? Optional.empty() : Optional.of(former);
  }

  /** The keys whose rows a change reads or writes: two for a primary-key update. */
  public static List<Key> touchedBy(Change change, List<String> keyColumns) {
    Key key = of(change.subject(), keyColumns);
    return formerImage(change, keyColumns)
        .map(former -> List.of(key, of(former, keyColumns)))
        .orElse(List.of(key));
  }

  private static void addParts(List<String> parts, Column column, Value value) {
    if (value instanceof Value.Scalar scalar) {
      parts.add(comparedForm(column, scalar.text()));
    } else if (value instanceof Value.Items struct && column.comparable()) {
      for (int i = 0; i < column.fields().size(); i++) {
        addParts(parts, column.fields().get(i), struct.items().get(i));
      }
    } else {
      throw new BadValueException(
          "The key column '" + column.name() + "' is NULL, which matches no row.");
    }
  }

  private static String comparedForm(Column column, String text) {
    if (column.type() == Type.FLOAT64) {
      if (text.equals("NaN")) {
        throw new BadValueException(
            "The key column '" + column.name() + "' is NaN, which matches no row.");
      }
      return text.equals("-0.0") ? "0.0" : text;
    }
    if (column.type() == Type.INTERVAL) {
      return Interval.parse(text).length().toString();
    }
    return column.traits().ignoresCase() ? Column.fold(text) : text;
  }

  @Override
  public String toString() {
    return String.join(", ", parts);
  }
}
