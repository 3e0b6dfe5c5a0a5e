package dev.lopper.sandbox.store;

import dev.lopper.sandbox.model.DuckSql;
import dev.lopper.sandbox.model.Field;
import dev.lopper.sandbox.model.Kind;
import dev.lopper.sandbox.model.PartitionSpec;
import dev.lopper.sandbox.model.SqlType;
import dev.lopper.sandbox.model.Table;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/** SQL that gives a value as its column stores it, or fails if the column refuses it. */
final class Constraints {
  private Constraints() {}

  static String ingestionTime(Table table, String sql) {
    if (!(table.partitioning() instanceof PartitionSpec.ByTime time && table.isIngestionTime())) {
      return "NULL";
    }
    String given =
        "coalesce("
            + sql
            + ", TIMESTAMP '"
            + LocalDateTime.now(ZoneOffset.UTC).withNano(0).withSecond(1)
            + "')";
    String start = "date_trunc('" + time.unit() + "', " + given + ")";
    return refuse(sql + " <> " + start, "_PARTITIONTIME must be on a partition boundary", start);
  }

  static String conform(Field field, String sql) {
    SqlType type = field.type();
    String value =
        switch (type.kind()) {
          case ARRAY ->
              "coalesce("
                  + DuckSql.each(
                      sql,
                      e ->
                          refuse(
                              e + " IS NULL",
                              "Array cannot have a null element; error in writing field "
                                  + field.name(),
                              conform(field.typed(type.element()), e)))
                  + ", [])";
          case STRUCT ->
              DuckSql.unlessNull(
                  sql,
                  DuckSql.struct(
                      type.fields().size(),
                      i -> conform(type.fields().get(i), DuckSql.field(sql, i))));
          case DATE, DATETIME, TIMESTAMP ->
              refuse(
                  sql + " < DATE '0001-01-01' OR " + sql + " >= DATE '10000-01-01'",
                  type + " value is out of range in field " + field.name(),
                  sql);
          default -> field.limit() == 0 ? sql : limited(field, sql);
        };
    return field.required()
        ? refuse(sql + " IS NULL", "Required field " + field.name() + " cannot be null", value)
        : value;
  }

  private static String limited(Field field, String sql) {
    if (field.type().kind().isNumber()) {
      return DuckSql.cast(
          "decimal_fit(" + sql + "::VARCHAR, '" + field.limit() + " " + field.scale() + "')",
          field.type());
    }
    String length = (field.type().is(Kind.BYTES) ? "octet_length(" : "length(") + sql + ")";
    return refuse(
        length + " > " + field.limit(),
        "Field "
            + field.name()
            + " has maximum length "
            + field.limit()
            + " but got a longer value",
        sql);
  }

  private static String refuse(String condition, String message, String otherwise) {
    return "(CASE WHEN "
        + condition
        + " THEN "
        + DuckSql.fail(message)
        + " ELSE "
        + otherwise
        + " END)";
  }
}
