package dev.lopper.change;

import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import java.util.Arrays;
import java.util.List;

/** Rows of a table (id, day, note), written as text. */
final class Rows {
  static final Columns COLUMNS =
      Columns.of(
          List.of(
              Column.of("id", Type.STRING),
              Column.of("day", Type.STRING),
              Column.of("note", Type.STRING)));
  static final List<String> KEY = List.of("id");

  private Rows() {}

  /** Three words, each a value, {@code NULL}, {@code -} for not sent or {@code TOAST}. */
  static Row row(String words) {
    return new Row(COLUMNS, Arrays.stream(words.split(" ")).map(Rows::value).toList());
  }

  static Key key(String id) {
    return new Key(List.of(id));
  }

  private static Value value(String word) {
    return switch (word) {
      case "NULL" -> Value.NULL;
      case "-" -> Value.UNSENT;
      case "TOAST" -> Value.WITHHELD;
      default -> new Value.Scalar(word);
    };
  }
}
