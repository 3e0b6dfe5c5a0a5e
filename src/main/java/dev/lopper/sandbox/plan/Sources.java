package dev.lopper.sandbox.plan;

import dev.lopper.sandbox.model.ApiError;
import dev.lopper.sandbox.model.Field;
import dev.lopper.sandbox.model.Kind;
import dev.lopper.sandbox.model.Partitioning;
import dev.lopper.sandbox.model.Security;
import dev.lopper.sandbox.model.Table;
import dev.lopper.sandbox.model.Type;
import dev.lopper.sandbox.plan.Column.Visibility;
import dev.lopper.sandbox.syntax.Expr;
import dev.lopper.sandbox.syntax.Parser;
import dev.lopper.sandbox.syntax.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Translates the items of a FROM clause. */
record Sources(Planner planner) {

  Relation translate(Query.From from, Scope outer) {
    if (from instanceof Query.Named named) {
      return named(named, outer);
    } else if (from instanceof Query.Derived derived) {
      return derived(derived.query(), derived.alias(), outer);
    } else if (from instanceof Query.Unnest unnest) {
      return unnest(unnest, outer);
    }
    return join((Query.Join) from, outer);
  }

  private Relation named(Query.Named named, Scope outer) {
    Scope scope = outer;
    while (named.path().size() == 1 && scope.outer() != null) {
      Query.With common = scope.commonTable();
      scope = scope.outer();
      if (common != null && common.name().equalsIgnoreCase(named.path().get(0))) {
        return derived(common.definition(), named.alias(), scope);
      }
    }
    Scan scan = planner.scan(named.path());
    String prefix = planner.newName();
    return new Relation(visibleRows(scan.table(), prefix), columns(scan, named.alias(), prefix));
  }

  /**
   * What the caller sees of a table: the rows that its policies let through, with masks as NULL.
   */
  private String visibleRows(Table table, String prefix) {
    Security security = new Security(table);
    String rows = renamed(table, table.liveRows(), prefix);
    if (security.filtersRows()) {
      Expressions filters =
          new Expressions(planner, Scope.EMPTY.with(columns(new Scan(table), "", prefix)));
      StringJoiner any = new StringJoiner(" OR ").add("false");
      security.filters().forEach(filter -> any.add(filters.condition(Parser.expression(filter))));
      rows = "(FROM %s WHERE %s)".formatted(rows, any);
    }
    if (!planner.masks() || security.taggedColumns().isEmpty()) {
      return rows;
    }
    StringJoiner masks = new StringJoiner(", ");
    security.taggedColumns().stream()
        .forEach(
            i ->
                masks.add(
                    Value.nullOf(table.fields().get(i).type()).sql() + " AS " + prefix + "c" + i));
    return "(SELECT * REPLACE (%s) FROM %s)".formatted(masks, rows);
  }

  /** Stored rows, with each column's name prefixed to make it unique in the statement. */
  static String renamed(Table table, String rows, String prefix) {
    StringJoiner names =
        new StringJoiner(", ").add("n AS " + prefix + "n").add("pt AS " + prefix + "pt");
    for (int i = 0; i < table.fields().size(); i++) {
      names.add(
          "c" + i + (table.ignoresCase(i) ? " COLLATE NOCASE" : "") + " AS " + prefix + "c" + i);
    }
    return "(SELECT " + names + " FROM " + rows + ")";
  }

  static List<Column> columns(Scan scan, String alias, String prefix) {
    Table table = scan.table();
    Partitioning partitioning = table.partitioning();
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < table.fields().size(); i++) {
      int position = i;
      Field field = table.fields().get(i);
      boolean prunes = partitioning != null && partitioning.column() == i;
      columns.add(
          new Column(
              alias,
              field.name(),
              Value.of(prefix + "c" + i, field.type()),
              Visibility.EVERYWHERE,
              () -> scan.read(position),
              prunes ? List.of(scan) : List.of(),
              false));
    }
    if (partitioning instanceof Partitioning.ByTime time && table.isIngestionTime()) {
      Value value = Value.of(prefix + "pt", Type.TIMESTAMP);
      Column pseudo =
          new Column(
              alias, "_PARTITIONTIME", value, Visibility.BY_NAME, () -> {}, List.of(scan), false);
      columns.add(pseudo);
      if (time.unit().equals("DAY")) {
        columns.add(pseudo.as(alias, "_PARTITIONDATE", Casts.cast(value, Type.DATE)));
      }
    }
    return columns;
  }

  private Relation derived(Query query, String alias, Scope outer) {
    Relation rows = new Queries(planner).translate(query, outer);
    List<Column> columns = new ArrayList<>();
    for (Column column : rows.columns()) {
      Value value = column.value();
      columns.add(column.as(alias, column.name(), Value.of(value.sql(), value.type())));
    }
    return new Relation("(" + rows.sql() + ")", columns);
  }

  private Relation unnest(Query.Unnest unnest, Scope outer) {
    Value array = new Expressions(planner, outer).translate(unnest.array());
    if (array.kind() != Kind.ARRAY) {
      throw ApiError.invalidQuery(
          "Values referenced in UNNEST must be arrays, not " + array.type());
    }
    Value element = Value.of(planner.newName(), array.type().element());
    List<Column> columns =
        new ArrayList<>(List.of(Column.computed(unnest.alias(), element, () -> {})));
    if (element.kind() == Kind.STRUCT) {
      columns.set(0, columns.get(0).visible(Visibility.BY_NAME));
      columns.addAll(fieldsOf(columns.get(0)));
    }
    String items = "unnest(" + array.sql() + ") AS " + element.sql();
    if (!unnest.offset().isEmpty()) {
      Value offset = Value.of(planner.newName(), Type.INT64);
      items += ", unnest(range(len(" + array.sql() + "))) AS " + offset.sql();
      columns.add(Column.computed(unnest.offset(), offset, () -> {}));
    }
    return new Relation("(SELECT " + items + ")", columns);
  }

  static List<Column> fieldsOf(Column struct) {
    List<Column> columns = new ArrayList<>();
    List<Field> fields = struct.value().type().fields();
    for (int i = 0; i < fields.size(); i++) {
      columns.add(
          Column.computed(fields.get(i).name(), Casts.field(struct.value(), i), struct.onRead()));
    }
    return columns;
  }

  private Relation join(Query.Join join, Scope outer) {
    Relation left = translate(join.left(), outer);
    boolean lateral = join.right() instanceof Query.Unnest;
    Relation right = translate(join.right(), lateral ? outer.with(left.columns()) : outer);
    boolean keepsLeft = join.kind().equals("LEFT") || join.kind().equals("FULL");
    boolean keepsRight = join.kind().equals("RIGHT") || join.kind().equals("FULL");

    Scope both =
        outer.with(Stream.concat(left.columns().stream(), right.columns().stream()).toList());
    StringJoiner on =
        new StringJoiner(" AND ").add(new Expressions(planner, both).condition(join.on()));
    Pruning.apply(planner, both, keepsLeft ? List.of() : left.columns(), join.on());
    Pruning.apply(planner, both, keepsRight ? List.of() : right.columns(), join.on());

    List<Column> columns = new ArrayList<>();
    for (String name : join.using()) {
      Column first = Scope.EMPTY.with(left.columns()).resolve(List.of(name)).column();
      Column second = Scope.EMPTY.with(right.columns()).resolve(List.of(name)).column();
      List<Value> sides =
          new Relation("", List.of(first, second))
              .read().columns().stream().map(Column::value).toList();
      on.add(Operators.apply("=", sides).orElseThrow().sql());
      Column shared =
          keepsRight ? Column.computed(name, Signatures.apply("COALESCE", sides), () -> {}) : first;
      columns.add(shared.as("", name, shared.value()));
    }
    left.columns().forEach(column -> columns.add(joined(column, keepsRight, join)));
    right.columns().forEach(column -> columns.add(joined(column, keepsLeft, join)));
    boolean cross =
        join.kind().equals("INNER") && join.on().equals(Expr.TRUE) && join.using().isEmpty();
    String condition =
        join.on().equals(Expr.TRUE) && join.using().isEmpty() ? "true" : on.toString();
    return new Relation(
        cross
            ? "(%s CROSS JOIN %s)".formatted(left.sql(), right.sql())
            : "(%s %s JOIN %s ON %s)".formatted(left.sql(), join.kind(), right.sql(), condition),
        columns);
  }

  private static Column joined(Column column, boolean padded, Query.Join join) {
    boolean shared = join.using().stream().anyMatch(column.name()::equalsIgnoreCase);
    Column shown = shared ? column.visible(Visibility.BY_QUALIFIER) : column;
    return padded ? shown.outerJoined() : shown;
  }
}
