package dev.lopper.bigquery.sql;

import dev.lopper.schema.Column;
import dev.lopper.schema.JsonText;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableName;
import dev.lopper.schema.Type;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Quotes names and values, so that whatever text they hold stays text. */
public final class Sql {
  static final String NOW = "CURRENT_TIMESTAMP()";

  private Sql() {}

  public static String name(String identifier) {
    return quote(identifier, '`');
  }

  /**
   * One identifier: in a join, a path whose project is named like a column would mean that column.
   */
  public static String name(TableName table) {
    return name(table.project() + "." + table.dataset() + "." + table.table());
  }

  public static String string(String text) {
    return quote(text, '\'');
  }

  /** A constant from its canonical text. Those of the types that can partition a table prune. */
  public static String literal(Type type, String canonical) {
    return switch (type) {
      case INT64 -> Long.toString(Long.parseLong(canonical));
      case DATE, DATETIME, TIMESTAMP ->
          type + " " + string(canonical.replace('T', ' ').replace("Z", "+00"));
      case STRING -> string(canonical);
      case BYTES -> "FROM_BASE64(" + string(canonical) + ")";
      case JSON ->
          "PARSE_JSON("
              + string(JsonText.quoteWideNumbers(canonical))
              + ", wide_number_mode => 'round')";
      case BOOL, FLOAT64, NUMERIC, BIGNUMERIC, TIME, INTERVAL ->
          "CAST(" + string(canonical) + " AS " + type + ")";
      case RANGE, GEOGRAPHY, STRUCT ->
          throw new IllegalArgumentException("Cannot write a literal of type " + type);
    };
  }

  /** The least value in a partition, as a literal. */
  static String lowerBound(Partitioning partitioning, int ordinal) {
    return literal(partitioning.type(), partitioning.lowerBound(ordinal));
  }

  /** A table alias that no column has: BigQuery would read such a name as the whole row. */
  public static String alias(String preferred, List<Column> columns) {
    return columns.stream().anyMatch(column -> column.named(preferred))
        ? alias(preferred + "_", columns)
        : preferred;
  }

  /** The items of a SET clause, from values by their quoted names. */
  static List<String> assignments(Map<String, String> values) {
    return values.entrySet().stream().map(each -> each.getKey() + " = " + each.getValue()).toList();
  }

  static String list(List<String> items) {
    return items.stream().collect(Collectors.joining(", ", "(", ")"));
  }

  private static String quote(String text, char mark) {
    StringBuilder quoted = new StringBuilder().append(mark);
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == mark || c == '\\') {
        quoted.append('\\').append(c);
      } else if (c < ' ') {
        quoted.append(String.format("\\x%02x", (int) c));
      } else {
        quoted.append(c);
      }
    }
    return quoted.append(mark).toString();
  }
}
