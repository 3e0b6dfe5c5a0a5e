package dev.lopper.change;

import dev.lopper.schema.BadValueException;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Value;
import dev.lopper.schema.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** An image of a row: for each of its columns a value, NULL, or nothing. */
public record Row(Columns columns, List<Value> values) {
  public Row {
    values = List.copyOf(values);
    if (values.size() != columns.size()) {
      throw new IllegalArgumentException(values.size() + " values for the columns " + columns);
    }
  }

  public static Row of(Columns columns, Value... values) {
    return new Row(columns, List.of(values));
  }

  /** An array to fill and pass to {@link #of}. */
  public static Value[] unsent(Columns columns) {
    Value[] values = new Value[columns.size()];
    Arrays.fill(values, Value.UNSENT);
    return values;
  }

  /** The same row with other columns. */
  public Row only(Columns kept) {
    return new Row(kept, kept.list().stream().map(column -> get(column.name())).toList());
  }

  /** This row with another's columns and values in place of, or beside, its own. */
  public Row overlaidWith(Row other) {
    List<Column> all = new ArrayList<>();
    columns.list().forEach(column -> all.add(other.columns.find(column.name()).orElse(column)));
    all.addAll(columns.lacking(other.columns.list()));
    return new Row(
        Columns.of(all),
        all.stream()
            .map(Column::name)
            .map(name -> other.columns.indexOf(name) < 0 ? get(name) : other.get(name))
            .toList());
  }

  public Value get(int position) {
    return values.get(position);
  }

  /** Its value of a column, in that column's type; or {@code otherwise} if it does not fit. */
  public Value convertedTo(Column column, Value otherwise) {
    int position = columns.indexOf(column.name());
    try {
      return position < 0
          ? Value.UNSENT
          : Values.convert(get(position), columns.get(position), column);
    } catch (BadValueException doesNotFit) {
      return otherwise;
    }
  }

  /** A column that the row does not have is unsent. */
  public Value get(String column) {
    int position = columns.indexOf(column);
    return position < 0 ? Value.UNSENT : values.get(position);
  }
}
