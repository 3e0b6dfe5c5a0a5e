package dev.lopper.sandbox.plan;

import static java.util.stream.Collectors.joining;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.DuckSql;
import dev.lopper.sandbox.model.Kind;
import dev.lopper.sandbox.model.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The operators and functions that a signature alone cannot describe. */
final class Operators {
  private static final Set<Kind> INCOMPARABLE = Set.of(Kind.JSON, Kind.ARRAY, Kind.GEOGRAPHY);
  private static final Pattern SPECIFIER = Pattern.compile("%[-+0]?\\d*(\\.\\d+)?[dsfexX%]");
  private static final int LONG_LIST = 200;

  private Operators() {}

  static Optional<TypedSql> apply(String name, List<TypedSql> values) {
    return Optional.ofNullable(
        switch (name) {
          case "AND", "OR" -> logic(name, values);
          case "=", "<", "<=", ">", ">=", "IS DISTINCT FROM" -> compare(name, values);
          case "IN" -> in(comparable(name, values));
          case "CASE" -> conditional(values);
          case "ARRAY" -> array(values);
          case "GREATEST", "LEAST" -> extreme(name, comparable(name, values));
          case "CONCAT" -> Signatures.apply(name, values.stream().map(Operators::asText).toList());
          case "FORMAT" -> format(values);
          case "SAFE" -> TypedSql.of("try(" + values.get(0).sql() + ")", values.get(0).type());
          default -> null;
        });
  }

  private static TypedSql asText(TypedSql value) {
    return value.kind() == Kind.BYTES || value.kind() == Kind.NULL
        ? value
        : Casts.cast(value, SqlType.STRING);
  }

  private static TypedSql format(List<TypedSql> values) {
    String pattern = values.isEmpty() ? null : values.get(0).literal();
    if (pattern == null || SPECIFIER.matcher(pattern).replaceAll("").contains("%")) {
      throw ApiException.unsupported(
          "FORMAT except with a literal pattern of %d, %s, %f, %e and %x");
    }
    return TypedSql.of(
        "printf(" + DuckSql.join(values.size(), i -> values.get(i).sql()) + ")", SqlType.STRING);
  }

  private static TypedSql logic(String operator, List<TypedSql> operands) {
    return TypedSql.of(
        operands.stream()
            .map(operand -> Casts.coerce(operand, SqlType.BOOL, "operator " + operator).sql())
            .collect(joining(" " + operator + " ", "(", ")")),
        SqlType.BOOL);
  }

  private static List<TypedSql> comparable(String operator, List<TypedSql> operands) {
    List<TypedSql> unified = Casts.unify("operator " + operator, operands);
    if (INCOMPARABLE.contains(unified.get(0).kind())) {
      throw Casts.noSignature("operator " + operator, operands);
    }
    return unified;
  }

  private static TypedSql compare(String operator, List<TypedSql> operands) {
    List<TypedSql> sides = comparable(operator, operands);
    TypedSql left = sides.get(0);
    TypedSql right = sides.get(1);
    if (left.kind() == Kind.STRUCT && operator.equals("=")) {
      return logic(
          "AND",
          IntStream.range(0, left.type().fields().size())
              .mapToObj(i -> compare("=", List.of(Casts.field(left, i), Casts.field(right, i))))
              .toList());
    }
    String sql =
        operator.equals("=")
            ? left.sql() + " = " + right.sql()
            : left.sortKey() + " " + operator + " " + right.sortKey();
    if (left.kind() == Kind.FLOAT64 && !operator.startsWith("IS")) {
      // DuckDB orders NaN, and finds it equal to itself.
      sql += " AND NOT isnan(" + left.sql() + ") AND NOT isnan(" + right.sql() + ")";
    }
    return TypedSql.of("(" + sql + ")", SqlType.BOOL);
  }

  private static TypedSql in(List<TypedSql> operands) {
    List<TypedSql> items = operands.subList(1, operands.size());
    String list = items.stream().map(TypedSql::sql).collect(joining(", "));
    boolean integers =
        items.stream().allMatch(item -> item.kind() == Kind.INT64 && item.literal() != null);
    if (integers && items.size() > LONG_LIST) {
      // DuckDB reads one long string a hundred times faster than it parses as many literals.
      list =
          items.stream()
              .map(TypedSql::literal)
              .collect(joining(",", "SELECT unnest('[", "]'::BIGINT[])"));
    }
    return TypedSql.of("(" + operands.get(0).sql() + " IN (" + list + "))", SqlType.BOOL);
  }

  /** The parts are conditions and results in turn, and then the ELSE result. */
  private static TypedSql conditional(List<TypedSql> parts) {
    List<TypedSql> results = new ArrayList<>();
    for (int i = 1; i < parts.size(); i += 2) {
      results.add(parts.get(i));
    }
    results.add(parts.get(parts.size() - 1));
    results = Casts.unify("operator CASE", results);
    StringBuilder sql = new StringBuilder("(CASE");
    for (int i = 0; i < results.size() - 1; i++) {
      sql.append(" WHEN ").append(Casts.coerce(parts.get(2 * i), SqlType.BOOL, "WHEN").sql());
      sql.append(" THEN ").append(results.get(i).sql());
    }
    TypedSql otherwise = results.get(results.size() - 1);
    return TypedSql.of(sql + " ELSE " + otherwise.sql() + " END)", otherwise.type());
  }

  private static TypedSql array(List<TypedSql> elements) {
    List<TypedSql> parts = Casts.unify("an array", elements);
    SqlType element = parts.isEmpty() ? SqlType.NULL : parts.get(0).type();
    if (element.is(Kind.ARRAY)) {
      throw ApiException.invalidQuery("Cannot construct array with element type " + element);
    }
    SqlType type = SqlType.arrayOf(element);
    String sql = "[" + DuckSql.join(parts.size(), i -> parts.get(i).sql()) + "]";
    return new TypedSql(DuckSql.cast(sql, type), type, null, parts);
  }

  private static TypedSql extreme(String name, List<TypedSql> values) {
    if (values.get(0).kind() == Kind.BIGNUMERIC) {
      throw Casts.noSignature(name, values);
    }
    String anyNull = values.stream().map(v -> v.sql() + " IS NULL").collect(joining(" OR "));
    String list = DuckSql.join(values.size(), i -> values.get(i).sql());
    return TypedSql.of(
        "(CASE WHEN NOT (" + anyNull + ") THEN " + name + "(" + list + ") END)",
        values.get(0).type());
  }
}
