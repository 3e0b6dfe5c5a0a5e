package dev.lopper.sandbox.plan;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.DuckSql;
import dev.lopper.sandbox.model.Field;
import dev.lopper.sandbox.model.Kind;
import dev.lopper.sandbox.model.SqlType;
import dev.lopper.sandbox.plan.ScopedColumn.Visibility;
import dev.lopper.sandbox.syntax.Query;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The columns and common table expressions that a place in a statement can name. */
record Scope(List<ScopedColumn> columns, Query.@Nullable With commonTable, @Nullable Scope outer) {
  static final Scope EMPTY = new Scope(List.of(), null, null);

  /** A column, and the fields that a path names within it. */
  record Found(ScopedColumn column, List<String> fields) {}

  Scope with(List<ScopedColumn> inner) {
    return new Scope(inner, null, this);
  }

  Scope defining(Query.With definition) {
    return new Scope(List.of(), definition, this);
  }

  List<ScopedColumn> columnsOf(String qualifier) {
    return columns.stream().filter(c -> c.qualifier().equalsIgnoreCase(qualifier)).toList();
  }

  Found resolve(List<String> path) {
    for (Scope scope = this; scope != null; scope = scope.outer) {
      Optional<Found> found = scope.find(path);
      if (found.isPresent()) {
        return found.get();
      }
    }
    throw ApiException.invalidQuery("Unrecognized name: " + path.get(0));
  }

  /** Looks in this scope alone. As in BigQuery, a table's alias hides a column of that name. */
  Optional<Found> find(List<String> path) {
    String first = path.get(0);
    List<ScopedColumn> table = columnsOf(first);
    if (table.isEmpty()) {
      List<ScopedColumn> visible =
          columns.stream().filter(c -> c.visibility() != Visibility.BY_QUALIFIER).toList();
      return named(visible, first).map(column -> new Found(column, path.subList(1, path.size())));
    }
    if (path.size() == 1) {
      return Optional.of(new Found(row(first, table), List.of()));
    }
    ScopedColumn column =
        named(table, path.get(1))
            .orElseThrow(
                () ->
                    ApiException.invalidQuery(
                        "Name " + path.get(1) + " not found inside " + first));
    return Optional.of(new Found(column, path.subList(2, path.size())));
  }

  private static Optional<ScopedColumn> named(List<ScopedColumn> columns, String name) {
    List<ScopedColumn> matches =
        columns.stream().filter(c -> c.name().equalsIgnoreCase(name)).toList();
    if (matches.size() > 1) {
      throw ApiException.invalidQuery("Column name " + name + " is ambiguous");
    }
    return matches.stream().findFirst();
  }

  /** Several columns as one STRUCT. */
  static ScopedColumn row(String name, List<ScopedColumn> table) {
    List<ScopedColumn> shown =
        table.stream().filter(c -> c.visibility() != Visibility.BY_NAME).toList();
    List<Field> fields = new TranslatedRelation("", shown).fields();
    String sql = DuckSql.struct(shown.size(), i -> shown.get(i).value().sql());
    return ScopedColumn.computed(
        name,
        TypedSql.of(sql, new SqlType(Kind.STRUCT, fields)),
        () -> shown.forEach(column -> column.onRead().run()));
  }
}
