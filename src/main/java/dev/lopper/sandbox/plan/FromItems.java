package dev.lopper.sandbox.plan;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.Field;
import dev.lopper.sandbox.model.Kind;
import dev.lopper.sandbox.model.PartitionSpec;
import dev.lopper.sandbox.model.Security;
import dev.lopper.sandbox.model.SqlType;
import dev.lopper.sandbox.model.Table;
import dev.lopper.sandbox.plan.ScopedColumn.Visibility;
import dev.lopper.sandbox.syntax.Expr;
import dev.lopper.sandbox.syntax.Query;
import dev.lopper.sandbox.syntax.StatementParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Translates the items of a FROM clause. */
record FromItems(StatementPlanner planner) {

  TranslatedRelation translate(Query.From from, Scope outer) {
    if (from instanceof Query.Named named) {
      return named(named, outer);
    } else if (from instanceof Query.Derived derived) {
      return derived(derived.query(), derived.alias(), outer);
    } else if (from instanceof Query.Unnest unnest) {
      return unnest(unnest, outer);
    }
    return join((Query.Join) from, outer);
  }

  private TranslatedRelation named(Query.Named named, Scope outer) {
    Scope scope = outer;
    while (named.path().size() == 1 && scope.outer() != null) {
      Query.With common = scope.commonTable();
      scope = scope.outer();
      if (common != null && common.name().equalsIgnoreCase(named.path().get(0))) {
        return derived(common.definition(), named.alias(), scope);
      }
    }
    Optional<Query> view = planner.view(named.path());
    if (view.isPresent()) {
      return derived(view.get(), named.alias(), Scope.EMPTY);
    }
    Scan scan = planner.scan(named.path());
    String prefix = planner.newName();
    return new TranslatedRelation(
        visibleRows(scan.table(), prefix), columns(scan, named.alias(), prefix));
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
      security
          .filters()
          .forEach(filter -> any.add(filters.condition(StatementParser.expression(filter))));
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
                    TypedSql.nullOf(table.fields().get(i).type()).sql()
                        + " AS "
                        + prefix
                        + "c"
                        + i));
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

  static List<ScopedColumn> columns(Scan scan, String alias, String prefix) {
    Table table = scan.table();
    PartitionSpec partitioning = table.partitioning();
    List<ScopedColumn> columns = new ArrayList<>();
    for (int i = 0; i < table.fields().size(); i++) {
      int position = i;
      Field field = table.fields().get(i);
      boolean prunes = partitioning != null && partitioning.column() == i;
      columns.add(
          new ScopedColumn(
              alias,
              field.name(),
              TypedSql.of(prefix + "c" + i, field.type()),
              Visibility.EVERYWHERE,
              () -> scan.read(position),
              prunes ? List.of(scan) : List.of(),
              false));
    }
    if (partitioning instanceof PartitionSpec.ByTime time && table.isIngestionTime()) {
      TypedSql value = TypedSql.of(prefix + "pt", SqlType.TIMESTAMP);
      ScopedColumn pseudo =
          new ScopedColumn(
              alias, "_PARTITIONTIME", value, Visibility.BY_NAME, () -> {}, List.of(scan), false);
      columns.add(pseudo);
      if (time.unit().equals("DAY")) {
        columns.add(pseudo.as(alias, "_PARTITIONDATE", Casts.cast(value, SqlType.DATE)));
      }
    }
    return columns;
  }

  private TranslatedRelation derived(Query query, String alias, Scope outer) {
    TranslatedRelation rows = new Queries(planner).translate(query, outer);
    List<ScopedColumn> columns = new ArrayList<>();
    for (ScopedColumn column : rows.columns()) {
      TypedSql value = column.value();
      columns.add(column.as(alias, column.name(), TypedSql.of(value.sql(), value.type())));
    }
    return new TranslatedRelation("(" + rows.sql() + ")", columns);
  }

  private TranslatedRelation unnest(Query.Unnest unnest, Scope outer) {
    TypedSql array = new Expressions(planner, outer).translate(unnest.array());
    if (array.kind() != Kind.ARRAY) {
      throw ApiException.invalidQuery(
          "Values referenced in UNNEST must be arrays, not " + array.type());
    }
    TypedSql element = TypedSql.of(planner.newName(), array.type().element());
    List<ScopedColumn> columns =
        new ArrayList<>(List.of(ScopedColumn.computed(unnest.alias(), element, () -> {})));
    if (element.kind() == Kind.STRUCT) {
      columns.set(0, columns.get(0).visible(Visibility.BY_NAME));
      columns.addAll(fieldsOf(columns.get(0)));
    }
    String items = "unnest(" + array.sql() + ") AS " + element.sql();
    if (!unnest.offset().isEmpty()) {
      TypedSql offset = TypedSql.of(planner.newName(), SqlType.INT64);
      items += ", unnest(range(len(" + array.sql() + "))) AS " + offset.sql();
      columns.add(ScopedColumn.computed(unnest.offset(), offset, () -> {}));
    }
    return new TranslatedRelation("(SELECT " + items + ")", columns);
  }

  static List<ScopedColumn> fieldsOf(ScopedColumn struct) {
    List<ScopedColumn> columns = new ArrayList<>();
    List<Field> fields = struct.value().type().fields();
    for (int i = 0; i < fields.size(); i++) {
      columns.add(
          ScopedColumn.computed(
              fields.get(i).name(), Casts.field(struct.value(), i), struct.onRead()));
    }
    return columns;
  }

  private TranslatedRelation join(Query.Join join, Scope outer) {
    TranslatedRelation left = translate(join.left(), outer);
    boolean lateral = join.right() instanceof Query.Unnest;
    TranslatedRelation right =
        translate(join.right(), lateral ? outer.with(left.columns()) : outer);
    boolean keepsLeft = join.kind().equals("LEFT") || join.kind().equals("FULL");
    boolean keepsRight = join.kind().equals("RIGHT") || join.kind().equals("FULL");

    Scope both =
        outer.with(Stream.concat(left.columns().stream(), right.columns().stream()).toList());
    StringJoiner on =
        new StringJoiner(" AND ").add(new Expressions(planner, both).condition(join.on()));
    Pruning.apply(planner, both, keepsLeft ? List.of() : left.columns(), join.on());
    Pruning.apply(planner, both, keepsRight ? List.of() : right.columns(), join.on());

    List<ScopedColumn> columns = new ArrayList<>();
    for (String name : join.using()) {
      ScopedColumn first = Scope.EMPTY.with(left.columns()).resolve(List.of(name)).column();
      ScopedColumn second = Scope.EMPTY.with(right.columns()).resolve(List.of(name)).column();
      List<TypedSql> sides =
          new TranslatedRelation("", List.of(first, second))
              .read().columns().stream().map(ScopedColumn::value).toList();
      on.add(Operators.apply("=", sides).orElseThrow().sql());
      ScopedColumn shared =
          keepsRight
              ? ScopedColumn.computed(name, Signatures.apply("COALESCE", sides), () -> {})
              : first;
      columns.add(shared.as("", name, shared.value()));
    }
    left.columns().forEach(column -> columns.add(joined(column, keepsRight, join)));
    right.columns().forEach(column -> columns.add(joined(column, keepsLeft, join)));
    boolean cross =
        join.kind().equals("INNER") && join.on().equals(Expr.TRUE) && join.using().isEmpty();
    String condition =
        join.on().equals(Expr.TRUE) && join.using().isEmpty() ? "true" : on.toString();
    return new TranslatedRelation(
        cross
            ? "(%s CROSS JOIN %s)".formatted(left.sql(), right.sql())
            : "(%s %s JOIN %s ON %s)".formatted(left.sql(), join.kind(), right.sql(), condition),
        columns);
  }

  private static ScopedColumn joined(ScopedColumn column, boolean padded, Query.Join join) {
    boolean shared = join.using().stream().anyMatch(column.name()::equalsIgnoreCase);
    ScopedColumn shown = shared ? column.visible(Visibility.BY_QUALIFIER) : column;
    return padded ? shown.outerJoined() : shown;
  }
}
