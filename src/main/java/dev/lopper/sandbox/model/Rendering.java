package dev.lopper.sandbox.model;

import static dev.lopper.sandbox.model.DuckSql.quote;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;

/** DuckDB SQL that writes a stored value in each of BigQuery's textual forms. */
public final class Rendering {
  private static final long MAX_EXACT_DOUBLE = 1L << 53;

  private Rendering() {}

  /** As {@code CAST(x AS STRING)} does. */
  public static String text(SqlType type, String sql) {
    return switch (type.kind()) {
      case NUMERIC -> "rtrim(rtrim(" + sql + "::VARCHAR, '0'), '.')";
      case FLOAT64 -> "regexp_replace(" + sql + "::VARCHAR, '\\.0$', '')";
      case BYTES -> "decode(" + sql + ")";
      case TIME, DATETIME -> trimmed(micros(type, sql, " "));
      case TIMESTAMP -> "(" + trimmed(micros(type, sql, " ")) + " || '+00')";
      case INTERVAL ->
          ("interval_text(concat_ws(' ', year(@) * 12 + month(@), day(@),"
                  + " (hour(@) * 60 + minute(@)) * 60000000 + microsecond(@)))")
              .replace("@", sql)
              .transform(text -> DuckSql.unlessNull(sql, text));
      default -> "CAST(" + sql + " AS VARCHAR)";
    };
  }

  private static String micros(SqlType type, String sql, String separator) {
    return type.is(Kind.TIME)
        ? "strftime(DATE '1970-01-01' + " + sql + ", '%H:%M:%S.%f')"
        : "strftime(" + sql + ", '%Y-%m-%d" + separator + "%H:%M:%S.%f')";
  }

  private static String trimmed(String micros) {
    return "regexp_replace(" + micros + ", '(\\.000)?000$', '')";
  }

  /** As a row of the REST API, {@code {"f": [{"v": ...}]}}. */
  public static String row(
      List<Field> fields, IntFunction<String> column, boolean int64Timestamps) {
    return "json_object('f', json_array("
        + DuckSql.join(
            fields.size(), i -> cell(fields.get(i).type(), column.apply(i), int64Timestamps))
        + "))";
  }

  private static String cell(SqlType type, String sql, boolean int64Timestamps) {
    String value =
        switch (type.kind()) {
          case ARRAY ->
              "coalesce("
                  + DuckSql.each(sql, e -> cell(type.element(), e, int64Timestamps))
                  + ", [])";
          case STRUCT ->
              DuckSql.unlessNull(
                  sql, row(type.fields(), i -> DuckSql.field(sql, i), int64Timestamps));
          case BYTES -> "to_base64(" + sql + ")";
          case FLOAT64 -> floating(sql, "", sql + "::VARCHAR");
          case TIME, DATETIME -> "replace(" + micros(type, sql, "T") + ", '.000000', '')";
          case TIMESTAMP ->
              int64Timestamps
                  ? "epoch_us(" + sql + ")::VARCHAR"
                  : "(epoch_us(" + sql + ") * 0.000001)::VARCHAR";
          default -> text(type, sql);
        };
    return "json_object('v', " + value + ")";
  }

  private static String floating(String sql, String mark, String finite) {
    return ("(CASE WHEN isnan(%1$s) THEN '%2$sNaN%2$s' WHEN isfinite(%1$s) THEN %3$s"
            + " WHEN %1$s > 0 THEN '%2$sInfinity%2$s' WHEN %1$s < 0 THEN '%2$s-Infinity%2$s' END)")
        .formatted(sql, mark, finite);
  }

  /** As JSON text, never NULL. A stored JSON value has its keys sorted; TO_JSON_STRING does not. */
  public static String json(SqlType type, String sql, boolean stored) {
    String text = text(type, sql);
    String value =
        switch (type.kind()) {
          case JSON, BOOL, NULL -> text;
          case FLOAT64 -> floating(sql, "\"", text);
          case INT64, NUMERIC, BIGNUMERIC ->
              stored
                  ? text
                  : "(CASE WHEN abs(%1$s::DOUBLE) <= %2$d AND %3$s NOT LIKE '%%.%%' THEN %3$s ELSE %4$s END)"
                      .formatted(sql, MAX_EXACT_DOUBLE, text, string(text));
          case BYTES -> string("to_base64(" + sql + ")");
          case DATETIME -> string(trimmed(micros(type, sql, "T")));
          case TIMESTAMP -> string(trimmed(micros(type, sql, "T")) + " || 'Z'");
          case ARRAY ->
              "'[' || array_to_string("
                  + DuckSql.each(sql, e -> json(type.element(), e, stored))
                  + ", ',') || ']'";
          case STRUCT -> {
            Map<String, String> members = stored ? new TreeMap<>() : new LinkedHashMap<>();
            for (int i = 0; i < type.fields().size(); i++) {
              Field field = type.fields().get(i);
              // Nameless fields share the key "", so the position keeps them apart.
              members.put(
                  field.name() + "\0" + i, json(field.type(), DuckSql.field(sql, i), stored));
            }
            yield DuckSql.unlessNull(sql, object(members));
          }
          default -> string(text);
        };
    return "coalesce(" + value + ", 'null')";
  }

  /** Joins members, given as SQL for JSON text, into an object. A key ends at its first NUL. */
  public static String object(Map<String, String> members) {
    List<String> pieces = new ArrayList<>(List.of("'{'"));
    members.forEach(
        (key, value) -> {
          String name = StoredJsonText.quote(key.split("\0", -1)[0]);
          pieces.add(quote((pieces.size() == 1 ? "" : ",") + name + ":") + ", " + value);
        });
    return "concat(" + String.join(", ", pieces) + ", '}')";
  }

  private static String string(String text) {
    return "to_json(" + text + ")::VARCHAR";
  }
}
