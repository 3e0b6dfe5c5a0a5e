package dev.lopper.sandbox.plan;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.DuckSql;
import dev.lopper.sandbox.model.Kind;
import dev.lopper.sandbox.model.SqlType;
import dev.lopper.sandbox.syntax.Expr;
import java.util.List;
import java.util.Set;

/** Translates one call of an aggregate or window function. */
record Aggregates(Expressions expressions, Expr.Aggregate aggregate) {
  static final Set<String> NAMES =
      Set.of(
          "COUNT",
          "COUNTIF",
          "SUM",
          "AVG",
          "MIN",
          "MAX",
          "ANY_VALUE",
          "MIN_BY",
          "MAX_BY",
          "LOGICAL_AND",
          "LOGICAL_OR",
          "BIT_XOR",
          "ARRAY_AGG",
          "STRING_AGG",
          "APPROX_COUNT_DISTINCT");

  TypedSql translate() {
    String name = aggregate.call().name();
    List<Expr> arguments = aggregate.call().arguments();
    if (aggregate.limit() >= 0 && !name.equals("ARRAY_AGG")) {
      throw ApiException.unsupported("LIMIT in " + name);
    }
    if (name.equals("COUNT") && arguments.equals(List.of(new Expr.Word("*")))) {
      return typed(call("count", "*"), SqlType.INT64);
    }
    List<TypedSql> values = expressions.translate(arguments);
    if (List.of("ROW_NUMBER", "RANK", "DENSE_RANK").contains(name)) {
      return typed(call(name, ""), SqlType.INT64);
    }
    if (values.isEmpty()) {
      throw Casts.noSignature(name, values);
    }
    TypedSql first = values.get(0);
    TypedSql last = values.get(values.size() - 1);
    String all = DuckSql.join(values.size(), i -> values.get(i).sql());
    return switch (name) {
      case "COUNT" -> typed(call(name, all), SqlType.INT64);
      case "APPROX_COUNT_DISTINCT" -> typed(call("count", "DISTINCT " + all), SqlType.INT64);
      case "COUNTIF" ->
          typed(call("count", "nullif(" + as(first, SqlType.BOOL) + ", false)"), SqlType.INT64);
      case "LOGICAL_AND" -> typed(call("bool_and", as(first, SqlType.BOOL)), SqlType.BOOL);
      case "LOGICAL_OR" -> typed(call("bool_or", as(first, SqlType.BOOL)), SqlType.BOOL);
      case "BIT_XOR" -> typed(call(name, as(first, SqlType.INT64)), SqlType.INT64);
      case "SUM" -> sum(first);
      case "AVG" ->
          first.kind() == Kind.INT64
              ? typed(call(name, all), SqlType.FLOAT64)
              : Signatures.apply(
                  "/",
                  List.of(
                      sum(first), typed("nullif(" + call("count", all) + ", 0)", SqlType.INT64)));
      case "MIN", "MAX" ->
          first.kind() == Kind.BIGNUMERIC
              ? typed(call("arg_" + name, all + ", " + first.sortKey()), first.type())
              : typed(call(name, all), first.type());
      case "MIN_BY", "MAX_BY" ->
          typed(call(name, first.sql() + ", " + last.sortKey()), first.type());
      case "ANY_VALUE", "LAG", "LEAD", "NTILE" -> typed(call(name, all), first.type());
      case "FIRST_VALUE", "LAST_VALUE" ->
          typed(call(name, all + (aggregate.ignoreNulls() ? " IGNORE NULLS" : "")), first.type());
      case "STRING_AGG" -> typed(call(name, all), Casts.coerce(first, SqlType.STRING, name).type());
      case "ARRAY_AGG" -> array(first);
      default -> throw ApiException.unsupported(name + " as an aggregate or window function");
    };
  }

  private String as(TypedSql value, SqlType type) {
    return Casts.coerce(value, type, aggregate.call().name()).sql();
  }

  private TypedSql sum(TypedSql value) {
    if (value.kind() == Kind.BIGNUMERIC) {
      String terms = call("string_agg", value.sql() + ", ' '");
      return typed("decimal_math('+ ' || " + terms + ", 'BIGNUMERIC')", value.type());
    }
    if (!value.kind().isNumber()) {
      throw Casts.noSignature(aggregate.call().name(), List.of(value));
    }
    return typed(call("sum", value.sql()), value.type());
  }

  private TypedSql array(TypedSql value) {
    String list = call("list", value.sql());
    if (aggregate.ignoreNulls()) {
      list = "list_filter(" + list + ", lambda v: v IS NOT NULL)";
    }
    if (aggregate.limit() >= 0) {
      list = "list_slice(" + list + ", 1, " + aggregate.limit() + ")";
    }
    return typed(list, SqlType.arrayOf(value.type()));
  }

  private static TypedSql typed(String sql, SqlType type) {
    return TypedSql.of(DuckSql.cast(sql, type), type);
  }

  private String call(String function, String arguments) {
    String distinct = aggregate.distinct() ? "DISTINCT " : "";
    String call =
        function + "(" + distinct + arguments + expressions.orderBy(aggregate.order()) + ")";
    Expr.Window over = aggregate.over();
    if (over == null) {
      return call;
    }
    List<TypedSql> keys = expressions.translate(over.partition());
    if (keys.stream().anyMatch(key -> key.kind() == Kind.FLOAT64 || key.kind() == Kind.JSON)) {
      throw ApiException.invalidQuery(
          "Partitioning by expressions of type FLOAT64 or JSON is not allowed");
    }
    String partition =
        keys.isEmpty() ? "" : "PARTITION BY " + DuckSql.join(keys.size(), i -> keys.get(i).sql());
    return call
        + " OVER ("
        + partition
        + expressions.orderBy(over.order())
        + " "
        + over.frame()
        + ")";
  }
}
