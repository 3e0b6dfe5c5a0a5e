package dev.lopper.sandbox.plan;

import dev.lopper.sandbox.model.DuckSql;
import dev.lopper.sandbox.model.Kind;
import dev.lopper.sandbox.model.SqlType;
import dev.lopper.sandbox.syntax.Expr;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Turns a condition into a test of a partition's bounds, for the shapes that BigQuery prunes by.
 * Each of those shapes is monotonic in the partition column, so its values at the two bounds
 * enclose all its values in the partition. Any other shape gives no test, and reaches every
 * partition.
 */
record Pruning(StatementPlanner planner, Scope scope, Scan scan) {
  private static final Set<String> VOLATILE = Set.of("RAND", "GENERATE_UUID");
  private static final Set<String> FORMATS = Set.of("%F", "%Y-%m-%d", "%Y%m%d");
  private static final Set<String> MONOTONIC =
      Set.of(
          "DATE",
          "DATE_TRUNC",
          "TIMESTAMP_TRUNC",
          "DATE_ADD",
          "DATE_SUB",
          "TIMESTAMP_ADD",
          "TIMESTAMP_SUB");

  /** Restricts the scans behind {@code columns} by a condition that every wanted row meets. */
  static void apply(
      StatementPlanner planner, Scope scope, List<ScopedColumn> columns, Expr condition) {
    columns.stream()
        .flatMap(column -> column.prunes().stream())
        .distinct()
        .forEach(
            scan -> new Pruning(planner, scope, scan).test(condition).ifPresent(scan::restrict));
  }

  static Optional<String> all(List<Optional<String>> tests) {
    List<String> known = tests.stream().flatMap(Optional::stream).toList();
    return known.isEmpty()
        ? Optional.empty()
        : Optional.of("(" + String.join(" AND ", known) + ")");
  }

  static Optional<String> any(List<Optional<String>> tests) {
    List<String> known = tests.stream().flatMap(Optional::stream).toList();
    return known.size() < tests.size()
        ? Optional.empty()
        : Optional.of("(" + String.join(" OR ", known) + ")");
  }

  Optional<String> test(Expr condition) {
    if (condition.equals(Expr.FALSE)) {
      return Optional.of("false");
    }
    if (!(condition instanceof Expr.Call call)) {
      return Optional.empty();
    }
    List<Expr> operands = call.arguments();
    return switch (call.name()) {
      case "AND" -> all(operands.stream().map(this::test).toList());
      case "OR" -> any(operands.stream().map(this::test).toList());
      case "IS NULL" ->
          column(operands.get(0)).filter(column -> !column.padded()).map(column -> "lo IS NULL");
      case "NOT" ->
          operands.get(0) instanceof Expr.Call inner && inner.name().equals("IS NULL")
              ? column(inner.arguments().get(0)).map(column -> "lo IS NOT NULL")
              : Optional.empty();
      case "=", "<", "<=", ">", ">=" ->
          compare(call.name(), operands)
              .or(() -> compare(mirror(call.name()), List.of(operands.get(1), operands.get(0))));
      case "IN", "IN UNNEST" -> compare(call.name(), operands);
      default -> Optional.empty();
    };
  }

  private static String mirror(String operator) {
    return operator.startsWith("<") ? operator.replace('<', '>') : operator.replace('>', '<');
  }

  private Optional<String> compare(String operator, List<Expr> operands) {
    Expr shape = operands.get(0);
    List<Expr> others = operands.subList(1, operands.size());
    if (!isMonotonic(shape) || !others.stream().allMatch(Pruning::isConstant)) {
      return Optional.empty();
    }
    List<TypedSql> values = new ArrayList<>(List.of(at("lo", shape), at("hi", shape)));
    List<TypedSql> constants = new Expressions(planner, Scope.EMPTY).translate(others);
    TypedSql first = constants.get(0);
    if (operator.equals("IN UNNEST")) {
      constants =
          first.parts().isEmpty()
              ? List.of(TypedSql.nullOf(first.type().element()))
              : first.parts();
    }
    values.addAll(constants);
    List<TypedSql> unified = Casts.unify(operator, values);
    String low = unified.get(0).sortKey();
    String high = unified.get(1).sortKey();
    if (!(shape instanceof Expr.Name)) {
      String both = low + ", " + high;
      low = "least(" + both + ")";
      high = "greatest(" + both + ")";
    }
    if (operator.startsWith("<") || operator.startsWith(">")) {
      return Optional.of(
          (operator.startsWith("<") ? low : high) + operator + unified.get(2).sortKey());
    }
    String list =
        operator.equals("IN UNNEST") && first.parts().isEmpty()
            ? first.sql()
            : "[" + DuckSql.join(constants.size(), i -> unified.get(i + 2).sortKey()) + "]";
    return Optional.of(
        "len(list_filter(%s, lambda v: v >= %s AND v <= %s)) > 0".formatted(list, low, high));
  }

  /** The shape's value when the partition column is at one of its bounds. */
  private TypedSql at(String bound, Expr shape) {
    List<ScopedColumn> columns =
        scope.columns().stream()
            .filter(column -> column.prunes().contains(scan))
            .map(
                column -> {
                  SqlType type = column.value().type();
                  return column.holding(TypedSql.of(DuckSql.cast(bound, type), type));
                })
            .toList();
    return new Expressions(planner, Scope.EMPTY.with(columns)).translate(shape);
  }

  private Optional<ScopedColumn> column(Expr expression) {
    return expression instanceof Expr.Name name
        ? scope.find(name.path()).map(Scope.Found::column).filter(c -> c.prunes().contains(scan))
        : Optional.empty();
  }

  private boolean isMonotonic(Expr shape) {
    if (shape instanceof Expr.Cast cast) {
      return cast.type().is(Kind.DATE)
          && !cast.safe()
          && !(cast.operand() instanceof Expr.Call inner && inner.name().equals("TIMESTAMP_TRUNC"))
          && isMonotonic(cast.operand());
    }
    if (!(shape instanceof Expr.Call call)) {
      return column(shape).isPresent();
    }
    List<Expr> arguments = call.arguments();
    List<Expr> varying = arguments.stream().filter(argument -> !isConstant(argument)).toList();
    if (varying.size() != 1 || !isMonotonic(varying.get(0))) {
      return false;
    }
    return switch (call.name()) {
      case "DATE_DIFF", "DATETIME_DIFF", "TIMESTAMP_DIFF" -> true;
      case "EXTRACT" ->
          List.of(new Expr.Word("DATE"), new Expr.Word("YEAR")).contains(arguments.get(1));
      case "FORMAT_TIMESTAMP" ->
          arguments.get(0) instanceof Expr.Literal format && FORMATS.contains(format.text());
      default -> MONOTONIC.contains(call.name()) && isTimeShape(varying.get(0));
    };
  }

  /** Keeps {@code DATE(year, 1, 1)} of an integer partition column from passing as a conversion. */
  private boolean isTimeShape(Expr shape) {
    return at("lo", shape).kind().hasDate();
  }

  private static boolean isConstant(Expr expression) {
    if (expression instanceof Expr.Call call) {
      return !VOLATILE.contains(call.name())
          && !Aggregates.NAMES.contains(call.name())
          && call.arguments().stream().allMatch(Pruning::isConstant);
    }
    return expression instanceof Expr.Cast cast
        ? isConstant(cast.operand())
        : expression instanceof Expr.Literal || expression instanceof Expr.Word;
  }
}
