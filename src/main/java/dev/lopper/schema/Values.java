package dev.lopper.schema;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import tools.jackson.core.JsonGenerator;

/** What can be done with a value of any column, arrays and STRUCTs included. */
public final class Values {
  private Values() {}

  /**
   * Reads a value that was accepted for one column as a value of another, which is what becomes of
   * it when its table is altered. Throws {@link BadValueException} unless it carries over exactly.
   */
  public static Value convert(Value value, Column from, Column to) {
    return convert(value, from, to, Adjuster.EXACT);
  }

  public static Value convert(Value value, Column from, Column to, Adjuster adjuster) {
    if (value instanceof Value.Absent || from.equals(to)) {
      return value;
    }
    if (to.type() == Type.JSON && !to.repeated() && value instanceof Value.Items) {
      return new Value.Scalar(JsonText.write(out -> write(out, from, value)));
    }
    if (from.repeated() != to.repeated()
        || (from.type() == Type.STRUCT) != (to.type() == Type.STRUCT)) {
      throw new BadValueException(
          "The value is " + from.typeName() + ", but the column is " + to.typeName() + ".");
    }
    if (value instanceof Value.Scalar scalar) {
      Value.Scalar converted = Scalars.parse(to, scalar.text(), adjuster);
      if (to.type() == Type.FLOAT64 && roundsAsFloat(from, scalar)) {
        throw BadValueException.of(scalar.text(), "has more digits than a FLOAT64 holds.");
      }
      return converted;
    }
    List<Value> items = ((Value.Items) value).items();
    if (from.repeated()) {
      Column fromElement = from.withMode(Column.Mode.REQUIRED);
      Column toElement = to.withMode(Column.Mode.REQUIRED);
      return new Value.Items(
          items.stream().map(v -> convert(v, fromElement, toElement, adjuster)).toList());
    }
    return convertFields(items, Columns.of(from.fields()), Columns.of(to.fields()), adjuster);
  }

  /** Whether a FLOAT64 column would hold another number in place of this integer or decimal. */
  public static boolean roundsAsFloat(Column column, Value value) {
    return value instanceof Value.Scalar scalar
        && Widening.EXACT_NUMBERS.contains(column.type())
        && !Numbers.isFloat(scalar.text());
  }

  private static Value convertFields(
      List<Value> values, Columns from, Columns to, Adjuster adjuster) {
    for (int i = 0; i < from.size(); i++) {
      if (values.get(i) != Value.NULL && to.indexOf(from.get(i).name()) < 0) {
        throw new BadValueException("The STRUCT has no field '" + from.get(i).name() + "'.");
      }
    }
    List<Value> converted = new ArrayList<>();
    for (Column field : to.list()) {
      int i = from.indexOf(field.name());
      Value value = i < 0 ? Value.NULL : convert(values.get(i), from.get(i), field, adjuster);
      if (value == Value.NULL && field.required()) {
        throw new BadValueException("The STRUCT's field '" + field.name() + "' is required.");
      }
      converted.add(value);
    }
    return new Value.Items(converted);
  }

  /** The values of a row as they are loaded, so that BigQuery changes no number in their JSON. */
  public static List<Value> withoutWideNumbers(List<Column> columns, List<Value> values) {
    List<Value> loaded = new ArrayList<>(values.size());
    for (int i = 0; i < values.size(); i++) {
      loaded.add(
          replace(
              columns.get(i),
              values.get(i),
              Type.JSON,
              (column, json) -> new Value.Scalar(JsonText.quoteWideNumbers(json))));
    }
    return loaded;
  }

  /** Replaces each scalar of one type, at any depth, given its column and its text. */
  public static Value replace(
      Column column, Value value, Type type, BiFunction<Column, String, Value> replacement) {
    if (!column.holds(type)) {
      return value;
    }
    if (!(value instanceof Value.Items nested)) {
      return value instanceof Value.Scalar scalar
          ? replacement.apply(column, scalar.text())
          : value;
    }
    Column element = column.withMode(Column.Mode.REQUIRED);
    List<Value> items = new ArrayList<>(nested.items().size());
    for (Value item : nested.items()) {
      items.add(
          replace(
              column.repeated() ? element : column.fields().get(items.size()),
              item,
              type,
              replacement));
    }
    return new Value.Items(items);
  }

  /** Writes a value as JSON. Numbers are quoted, so that no reader rounds them. */
  public static void write(JsonGenerator out, Column column, Value value) {
    if (column.repeated() && value instanceof Value.Items array) {
      out.writeStartArray();
      array.items().forEach(element -> writeOne(out, column, element));
      out.writeEndArray();
    } else {
      writeOne(out, column, value);
    }
  }

  private static void writeOne(JsonGenerator out, Column column, Value value) {
    if (value instanceof Value.Scalar scalar) {
      writeScalar(out, column, scalar.text());
    } else if (value instanceof Value.Items struct) {
      out.writeStartObject();
      for (int i = 0; i < column.fields().size(); i++) {
        if (struct.items().get(i) != Value.NULL) {
          out.writeName(column.fields().get(i).name());
          write(out, column.fields().get(i), struct.items().get(i));
        }
      }
      out.writeEndObject();
    } else {
      out.writeNull();
    }
  }

  private static void writeScalar(JsonGenerator out, Column column, String text) {
    if (column.type() == Type.BOOL || column.type() == Type.JSON) {
      out.writeRawValue(text);
    } else if (column.type() == Type.RANGE) {
      TimeRange range = TimeRange.parse(column, text);
      out.writeStartObject();
      out.writeStringProperty("start", range.start());
      out.writeStringProperty("end", range.end());
      out.writeEndObject();
    } else {
      out.writeString(text);
    }
  }

  /** Roughly the bytes that BigQuery bills for reading a value. */
  public static long size(Column column, Value value) {
    if (!(value instanceof Value.Scalar scalar)) {
      return value instanceof Value.Items items ? 8L * items.items().size() : 0;
    }
    return switch (column.type()) {
      case BOOL -> 1;
      case INT64, FLOAT64, DATE, TIME, DATETIME, TIMESTAMP -> 8;
      case NUMERIC, INTERVAL, RANGE -> 16;
      case BIGNUMERIC -> 32;
      case BYTES -> 2 + scalar.text().length() * 3L / 4;
      case STRING, JSON, GEOGRAPHY, STRUCT ->
          2L + scalar.text().getBytes(StandardCharsets.UTF_8).length;
    };
  }
}
