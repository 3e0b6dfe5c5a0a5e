package dev.lopper.sandbox.plan;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.DuckSql;
import dev.lopper.sandbox.model.Field;
import dev.lopper.sandbox.model.Kind;
import dev.lopper.sandbox.model.SqlType;
import dev.lopper.sandbox.model.Table;
import dev.lopper.sandbox.syntax.Expr;
import dev.lopper.sandbox.syntax.Query;
import dev.lopper.sandbox.syntax.Statement;
import dev.lopper.sandbox.syntax.StatementParser;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;

/** Translates the parts of one statement, and collects the scans that they make. */
public final class StatementPlanner {
  /** A query in DuckDB's SQL, and its columns. */
  public record Rows(String sql, List<Field> fields) {
    /** The same rows, in the shape that a table's writer takes. */
    public String withIngestionTime() {
      return "SELECT NULL::TIMESTAMP, * FROM (" + sql + ")";
    }
  }

  private final Function<List<String>, Table> tables;
  private final boolean masks;
  private final List<Scan> scans = new ArrayList<>();
  private final TypedSql now =
      Casts.literal(SqlType.TIMESTAMP, Instant.now().truncatedTo(ChronoUnit.MICROS).toString());
  private int names;

  /** With {@code masks}, columns that have a policy tag read as NULL. */
  public StatementPlanner(Function<List<String>, Table> tables, boolean masks) {
    this.tables = tables;
    this.masks = masks;
  }

  boolean masks() {
    return masks;
  }

  public List<Scan> scans() {
    return List.copyOf(scans);
  }

  public Rows query(Query query) {
    TranslatedRelation rows = new Queries(this).translate(query, Scope.EMPTY).read();
    return new Rows(rows.sql(), rows.fields());
  }

  public String constant(Expr expression, Kind kind, String what) {
    TypedSql value = new Expressions(this, Scope.EMPTY).translate(expression);
    return Casts.coerce(value, SqlType.of(kind), what).sql();
  }

  /** SQL for a table's rows under a schema that has dropped or widened some of its columns. */
  public static String carryOver(Table old, Table table) {
    StringJoiner columns = new StringJoiner(", ", "SELECT pt, ", " FROM " + old.liveRows());
    for (Field field : table.fields()) {
      int at = Field.indexOf(old.fields(), field.name());
      columns.add(
          Casts.coerce(
                  TypedSql.of("c" + at, old.fields().get(at).type()), field.type(), field.name())
              .sql());
    }
    return columns.toString();
  }

  /** SQL for a query's rows as those of a table, column for column. */
  public static String fill(Table table, Rows rows) {
    List<Field> fields = table.fields();
    if (fields.size() != rows.fields().size()) {
      throw ApiException.invalidQuery(
          "The number of columns in the definition does not match the query's");
    }
    String columns =
        DuckSql.join(
            fields.size(),
            i ->
                Casts.coerce(
                        TypedSql.of("c" + i, rows.fields().get(i).type()),
                        fields.get(i).type(),
                        fields.get(i).name())
                    .sql());
    return "SELECT NULL::TIMESTAMP, %s FROM (%s) AS r(%s)"
        .formatted(columns, rows.sql(), DuckSql.join(fields.size(), i -> "c" + i));
  }

  public MergePlan merge(Statement.Merge merge) {
    return new Merges(this, merge).plan();
  }

  /** SQL for the rows that an INSERT adds to a table: {@code pt}, then its columns. */
  public String insert(Table table, Statement.Insert insert) {
    Query query = insert.query();
    if (query != null) {
      TranslatedRelation rows = new Queries(this).translate(query, Scope.EMPTY).read();
      List<String> columns = NewRow.columns(table, insert.columns(), rows.columns().size());
      NewRow row = NewRow.inserted(this, table);
      for (int i = 0; i < columns.size(); i++) {
        row.set(List.of(columns.get(i)), rows.columns().get(i).value());
      }
      return "SELECT " + row.sql() + " FROM (" + rows.sql() + ")";
    }
    StringJoiner rows = new StringJoiner("), (", "VALUES (", ")");
    for (List<Expr> values : insert.rows()) {
      List<String> columns = NewRow.columns(table, insert.columns(), values.size());
      NewRow row = NewRow.inserted(this, table);
      for (int i = 0; i < columns.size(); i++) {
        row.set(List.of(columns.get(i)), values.get(i), new Expressions(this, Scope.EMPTY));
      }
      rows.add(row.sql());
    }
    return rows.toString();
  }

  /** A view is planned as its query, so a filter passes through it as through a subquery. */
  Optional<Query> view(List<String> path) {
    return Optional.of(tables.apply(path).viewQuery())
        .filter(sql -> !sql.isEmpty())
        .map(StatementPlanner::viewQuery);
  }

  public static Query viewQuery(String sql) {
    if (StatementParser.parse(sql, Map.of()).statement() instanceof Statement.Select select) {
      return select.query();
    }
    throw ApiException.invalid("A view must be defined by a query");
  }

  Scan scan(List<String> path) {
    Scan scan = new Scan(tables.apply(path));
    scans.add(scan);
    return scan;
  }

  String newName() {
    return "x" + ++names;
  }

  TypedSql now() {
    return now;
  }
}
