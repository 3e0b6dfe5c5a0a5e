package dev.lopper.bigquery.sql;

import dev.lopper.schema.Column;
import dev.lopper.schema.TimeRange;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import dev.lopper.schema.Values;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A load takes no RANGE, so one is staged as a STRUCT of its bounds, in which NULL is unbounded.
 */
final class RangeBounds {
  private static final String START = "start";
  private static final String END = "end";

  private RangeBounds() {}

  /** The column that stages a RANGE column. */
  static Column column(Column range) {
    Type bound = Objects.requireNonNullElse(range.traits().rangeOf(), Type.DATE);
    return new Column(
        range.name(),
        Type.STRUCT,
        range.optional().mode(),
        List.of(Column.of(START, bound), Column.of(END, bound)),
        Column.Traits.NONE);
  }

  /** A value with each of its ranges, at any depth, as its bounds. */
  static Value split(Column column, Value value) {
    return Values.replace(
        column,
        value,
        Type.RANGE,
        (field, text) -> {
          TimeRange range = TimeRange.parse(field, text);
          return new Value.Items(List.of(bound(range.start()), bound(range.end())));
        });
  }

  private static Value bound(@Nullable String text) {
    return text == null ? Value.NULL : new Value.Scalar(text);
  }

  /** The expression that undoes {@link #split}. */
  static String joined(Column column, String staged) {
    return joined(column, staged, 0);
  }

  private static String joined(Column column, String staged, int depth) {
    if (!column.holds(Type.RANGE)) {
      return staged;
    }
    if (!column.repeated()) {
      return "IF(%s IS NULL, NULL, %s)".formatted(staged, element(column, staged, depth));
    }
    String item = Column.OWN_PREFIX + "item" + depth;
    String position = Column.OWN_PREFIX + "position" + depth;
    return "ARRAY(SELECT %1$s FROM UNNEST(%2$s) AS %3$s WITH OFFSET AS %4$s ORDER BY %4$s)"
        .formatted(element(column, item, depth + 1), staged, item, position);
  }

  private static String element(Column column, String staged, int depth) {
    if (column.type() == Type.RANGE) {
      return "RANGE(%1$s.%2$s, %1$s.%3$s)".formatted(staged, Sql.name(START), Sql.name(END));
    }
    return "STRUCT"
        + Sql.list(
            column.fields().stream()
                .map(
                    field ->
                        joined(field, staged + "." + Sql.name(field.name()), depth)
                            + " AS "
                            + Sql.name(field.name()))
                .toList());
  }
}
