package dev.lopper.sandbox.plan;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.DuckSql;
import dev.lopper.sandbox.model.Field;
import dev.lopper.sandbox.model.Kind;
import dev.lopper.sandbox.model.SqlType;
import dev.lopper.sandbox.model.Table;
import dev.lopper.sandbox.syntax.Expr;
import dev.lopper.sandbox.syntax.StatementParser;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The values of a row that a statement writes: first {@code pt}, then the table's columns. */
final class NewRow {
  private final StatementPlanner statementPlanner;
  private final Table table;
  private final List<TypedSql> values = new ArrayList<>();
  private final Set<String> assigned = new HashSet<>();

  private NewRow(StatementPlanner statementPlanner, Table table) {
    this.statementPlanner = statementPlanner;
    this.table = table;
  }

  /** A row that starts with every column at its default. */
  static NewRow inserted(StatementPlanner statementPlanner, Table table) {
    NewRow row = new NewRow(statementPlanner, table);
    row.values.add(TypedSql.nullOf(SqlType.TIMESTAMP));
    table.fields().forEach(field -> row.values.add(row.defaultOf(field)));
    return row;
  }

  /** A row that starts as the stored one whose columns have this prefix. */
  static NewRow updated(StatementPlanner statementPlanner, Table table, String prefix) {
    NewRow row = new NewRow(statementPlanner, table);
    row.values.add(TypedSql.of(prefix + "pt", SqlType.TIMESTAMP));
    for (int i = 0; i < table.fields().size(); i++) {
      row.values.add(TypedSql.of(prefix + "c" + i, table.fields().get(i).type()));
    }
    return row;
  }

  /** The columns of an insert, which are all of them if it lists none. */
  static List<String> columns(Table table, List<String> listed, int values) {
    if (listed.isEmpty() && table.isIngestionTime()) {
      throw ApiException.invalidQuery(
          "Omitting INSERT target column list is unsupported for ingestion-time partitioned table "
              + table.id());
    }
    List<String> names =
        listed.isEmpty() ? table.fields().stream().map(Field::name).toList() : listed;
    if (names.size() != values) {
      throw ApiException.invalidQuery(
          "Inserted row has wrong column count; Has " + values + ", expected " + names.size());
    }
    return names;
  }

  private TypedSql defaultOf(Field field) {
    if (field.defaultValue().isEmpty()) {
      return TypedSql.nullOf(field.type());
    }
    TypedSql value =
        new Expressions(statementPlanner, Scope.EMPTY)
            .translate(StatementParser.expression(field.defaultValue()));
    return Casts.coerce(value, field.type(), field.name());
  }

  void set(List<String> path, Expr value, Expressions expressions) {
    boolean isDefault = value.equals(new Expr.Word("DEFAULT"));
    set(
        path,
        isDefault
            ? defaultOf(table.fields().get(position(path.get(0)) - 1))
            : expressions.translate(value));
  }

  void set(List<String> path, TypedSql value) {
    String name = String.join(".", path);
    if (!assigned.add(name.toLowerCase(Locale.ROOT))) {
      throw ApiException.invalidQuery("Column " + name + " is assigned more than once");
    }
    int position = position(path.get(0));
    values.set(position, replaced(values.get(position), path.subList(1, path.size()), value, name));
  }

  private int position(String name) {
    int index = Field.indexOf(table.fields(), name);
    if (index < 0 && !(table.isIngestionTime() && name.equalsIgnoreCase("_PARTITIONTIME"))) {
      throw ApiException.invalidQuery("Column " + name + " is not present in table " + table.id());
    }
    return index + 1;
  }

  private static TypedSql replaced(TypedSql whole, List<String> path, TypedSql value, String name) {
    if (path.isEmpty()) {
      return Casts.coerce(value, whole.type(), name);
    }
    int index =
        whole.kind() == Kind.STRUCT ? Field.indexOf(whole.type().fields(), path.get(0)) : -1;
    if (index < 0) {
      throw ApiException.invalidQuery(
          "Field name " + path.get(0) + " does not exist in " + whole.type());
    }
    TypedSql part = replaced(Casts.field(whole, index), path.subList(1, path.size()), value, name);
    return TypedSql.of(
        DuckSql.struct(
            whole.type().fields().size(), i -> (i == index ? part : Casts.field(whole, i)).sql()),
        whole.type());
  }

  String sql() {
    return DuckSql.join(values.size(), i -> values.get(i).sql());
  }
}
