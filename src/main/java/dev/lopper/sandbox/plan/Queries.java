package dev.lopper.sandbox.plan;

import static java.util.stream.Collectors.joining;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.DuckSql;
import dev.lopper.sandbox.model.Kind;
import dev.lopper.sandbox.model.SqlType;
import dev.lopper.sandbox.plan.ScopedColumn.Visibility;
import dev.lopper.sandbox.syntax.Expr;
import dev.lopper.sandbox.syntax.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Translates queries. An output column is charged only once something reads it. */
record Queries(StatementPlanner planner) {

  TranslatedRelation translate(Query query, Scope outer) {
    if (query instanceof Query.With with) {
      return translate(with.body(), outer.defining(with));
    } else if (query instanceof Query.Select select) {
      return select(select, List.of(), outer);
    } else if (query instanceof Query.Combined combined) {
      return combined(combined, outer);
    }
    return ordered((Query.Ordered) query, outer);
  }

  private TranslatedRelation ordered(Query.Ordered ordered, Scope outer) {
    Query.Select select =
        ordered.query() instanceof Query.Select direct ? direct : everythingFrom(ordered.query());
    TranslatedRelation rows = select(select, ordered.order(), outer);
    return ordered.limit() < 0
        ? rows
        : new TranslatedRelation(
            rows.sql() + " LIMIT " + ordered.limit() + " OFFSET " + ordered.offset(),
            rows.columns().stream().map(column -> column.pruning(List.of())).toList());
  }

  private static Query.Select everythingFrom(Query query) {
    return new Query.Select(
        false,
        false,
        List.of(new Query.Star(List.of(), List.of(), Map.of())),
        List.of(new Query.Derived(query, "")),
        Expr.TRUE,
        List.of(),
        Expr.TRUE,
        Expr.TRUE);
  }

  private TranslatedRelation select(Query.Select select, List<Expr.Order> order, Scope outer) {
    TranslatedRelation from =
        select.from().isEmpty()
            ? new TranslatedRelation("", List.of())
            : new FromItems(planner).translate(select.from().get(0), outer);
    Scope scope = outer.with(from.columns());
    StringBuilder clauses = new StringBuilder(from.sql().isEmpty() ? "" : " FROM " + from.sql());
    clauses.append(clause("WHERE", select.where(), new Expressions(planner, scope)));
    Pruning.apply(planner, scope, from.columns(), select.where());

    List<ScopedColumn> items = new ArrayList<>();
    select.items().forEach(item -> items.addAll(item(item, scope)));
    Expressions withAliases = new Expressions(planner, scope.with(items));
    if (select.groupBy().equals(List.of(new Expr.Word("ALL")))) {
      new TranslatedRelation("", items).read();
      clauses.append(" GROUP BY ALL");
    } else if (!select.groupBy().isEmpty()) {
      clauses.append(
          select.groupBy().stream()
              .map(key -> groupable(key(key, items, withAliases)).sql())
              .collect(joining(", ", " GROUP BY ", "")));
    }
    clauses.append(clause("HAVING", select.having(), withAliases));
    clauses.append(clause("QUALIFY", select.qualify(), withAliases));
    if (!order.isEmpty()) {
      clauses.append(
          order.stream()
              .map(
                  by ->
                      groupable(key(by.key(), items, withAliases)).sortKey() + " " + by.direction())
              .collect(joining(", ", " ORDER BY ", "")));
    }
    if (select.distinct()) {
      new TranslatedRelation("", items).read().columns().forEach(item -> groupable(item.value()));
    }

    List<ScopedColumn> shown = select.asStruct() ? List.of(Scope.row("", items)) : items;
    boolean filtersPassThrough =
        select.qualify().equals(Expr.TRUE) && select.items().stream().noneMatch(Queries::isWindow);
    List<ScopedColumn> outputs =
        shown.stream()
            .map(item -> output(filtersPassThrough ? item : item.pruning(List.of())))
            .toList();
    String list =
        DuckSql.join(
            shown.size(), i -> shown.get(i).value().sql() + " AS " + outputs.get(i).value().sql());
    return new TranslatedRelation(
        "SELECT " + (select.distinct() ? "DISTINCT " : "") + list + clauses, outputs);
  }

  private static boolean isWindow(Query.Item item) {
    return item instanceof Query.Single single && isWindow(single.value());
  }

  private static boolean isWindow(Expr expression) {
    if (expression instanceof Expr.Call call) {
      return call.arguments().stream().anyMatch(Queries::isWindow);
    }
    return expression instanceof Expr.Cast cast
        ? isWindow(cast.operand())
        : expression instanceof Expr.Aggregate aggregate && aggregate.over() != null;
  }

  private static String clause(String keyword, Expr condition, Expressions expressions) {
    return condition.equals(Expr.TRUE)
        ? ""
        : " " + keyword + " " + expressions.condition(condition);
  }

  private static TypedSql groupable(TypedSql value) {
    if (value.kind() == Kind.JSON || value.kind() == Kind.GEOGRAPHY) {
      throw ApiException.invalidQuery(
          "Cannot group or order by expressions of type " + value.type());
    }
    return value;
  }

  /** A key of GROUP BY or ORDER BY, where an integer is a position in the select list. */
  private static TypedSql key(Expr key, List<ScopedColumn> items, Expressions expressions) {
    if (!(key instanceof Expr.Literal literal && literal.type().is(Kind.INT64))) {
      return expressions.translate(key);
    }
    long position = Long.decode(literal.text());
    if (position < 1 || position > items.size()) {
      throw ApiException.invalidQuery("Column number " + position + " is out of range");
    }
    ScopedColumn item = items.get((int) position - 1);
    item.onRead().run();
    return item.value();
  }

  private ScopedColumn output(ScopedColumn item) {
    TypedSql value = item.value();
    return item.holding(new TypedSql(planner.newName(), value.type(), value.literal(), List.of()));
  }

  private List<ScopedColumn> item(Query.Item item, Scope scope) {
    if (item instanceof Query.Single single) {
      return List.of(single(single.value(), single.alias(), scope));
    }
    Query.Star star = (Query.Star) item;
    List<ScopedColumn> shown = new ArrayList<>();
    for (ScopedColumn column : expansion(star.path(), scope)) {
      Expr replacement = star.replace().get(column.name());
      if (replacement != null) {
        shown.add(single(replacement, column.name(), scope));
      } else if (star.except().stream().noneMatch(column.name()::equalsIgnoreCase)) {
        shown.add(column.as("", column.name(), column.value()).visible(Visibility.EVERYWHERE));
      }
    }
    if (shown.isEmpty()) {
      throw ApiException.invalidQuery("SELECT * expands to no columns");
    }
    return shown;
  }

  private List<ScopedColumn> expansion(List<String> path, Scope scope) {
    if (path.isEmpty()) {
      return scope.columns().stream().filter(c -> c.visibility() == Visibility.EVERYWHERE).toList();
    }
    List<ScopedColumn> table = path.size() == 1 ? scope.columnsOf(path.get(0)) : List.of();
    return table.isEmpty()
        ? FromItems.fieldsOf(single(new Expr.Name(path), "", scope))
        : table.stream().filter(c -> c.visibility() != Visibility.BY_NAME).toList();
  }

  private ScopedColumn single(Expr expression, String alias, Scope scope) {
    List<ScopedColumn> inputs = new ArrayList<>();
    TypedSql value = new Expressions(planner, scope, inputs::add).translate(expression);
    if (expression instanceof Expr.Name && inputs.get(0).value().equals(value)) {
      return inputs.get(0).as("", alias, value).visible(Visibility.EVERYWHERE);
    }
    return ScopedColumn.computed(alias, value, () -> inputs.forEach(input -> input.onRead().run()));
  }

  private TranslatedRelation combined(Query.Combined combined, Scope outer) {
    List<TranslatedRelation> parts =
        combined.parts().stream().map(part -> translate(part, outer)).toList();
    int width = parts.get(0).columns().size();
    if (parts.stream().anyMatch(part -> part.columns().size() != width)) {
      throw ApiException.invalidQuery(
          "Queries in " + combined.operator() + " have mismatched column count");
    }
    List<ScopedColumn> outputs = new ArrayList<>();
    for (int i = 0; i < width; i++) {
      int position = i;
      List<ScopedColumn> inputs = parts.stream().map(part -> part.columns().get(position)).toList();
      SqlType type =
          Casts.unify(combined.operator(), inputs.stream().map(ScopedColumn::value).toList())
              .get(0)
              .type();
      outputs.add(
          new ScopedColumn(
              "",
              inputs.get(0).name(),
              TypedSql.of(planner.newName(), type),
              Visibility.EVERYWHERE,
              () -> inputs.forEach(input -> input.onRead().run()),
              inputs.stream().flatMap(input -> input.prunes().stream()).toList(),
              inputs.stream().anyMatch(ScopedColumn::padded)));
    }
    String sql =
        parts.stream()
            .map(part -> aligned(part, outputs))
            .collect(joining(" " + combined.operator() + " "));
    TranslatedRelation rows = new TranslatedRelation(sql, outputs);
    return combined.operator().equals("UNION ALL") ? rows : rows.read();
  }

  private static String aligned(TranslatedRelation part, List<ScopedColumn> outputs) {
    String list =
        DuckSql.join(
            outputs.size(),
            i -> {
              TypedSql output = outputs.get(i).value();
              return Casts.cast(part.columns().get(i).value(), output.type()).sql()
                  + " AS "
                  + output.sql();
            });
    return "SELECT " + list + " FROM (" + part.sql() + ")";
  }
}
