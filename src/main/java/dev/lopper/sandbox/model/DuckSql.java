package dev.lopper.sandbox.model;

import static java.util.stream.Collectors.joining;

import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Small pieces of DuckDB's SQL. Every argument and result binds as tightly as a name does. */
public final class DuckSql {
  private static final int LONGEST_SQL = 12 << 20;

  private DuckSql() {}

  /** Translation repeats operands, so a short statement can double in length at each level. */
  public static void requireBounded(String sql) {
    if (sql.length() > LONGEST_SQL) {
      throw new ApiException(
          "resourcesExceeded",
          "Not enough resources for query planning - too many subqueries or query is too complex.");
    }
  }

  public static String quote(String text) {
    String quoted = "'" + text.replace("'", "''") + "'";
    return text.indexOf('\0') < 0 ? quoted : "(" + quoted.replace("\0", "' || chr(0) || '") + ")";
  }

  public static String cast(String sql, SqlType type) {
    return "CAST(" + sql + " AS " + type.storage() + ")";
  }

  public static String fail(String message) {
    return "error(" + quote(message) + ")";
  }

  public static String field(String struct, int index) {
    return "struct_extract(" + struct + ", 'f" + index + "')";
  }

  public static String struct(int size, IntFunction<String> field) {
    return "struct_pack(" + join(size, i -> "f" + i + " := " + field.apply(i)) + ")";
  }

  public static String unlessNull(String sql, String result) {
    return "(CASE WHEN " + sql + " IS NOT NULL THEN " + result + " END)";
  }

  /** Maps a list. The variable is named after the list, so that nested lambdas do not clash. */
  public static String each(String list, UnaryOperator<String> body) {
    String variable = "e" + list.length();
    return "list_transform(" + list + ", lambda " + variable + ": " + body.apply(variable) + ")";
  }

  public static String join(int size, IntFunction<String> item) {
    return IntStream.range(0, size).mapToObj(item).collect(joining(", "));
  }
}
