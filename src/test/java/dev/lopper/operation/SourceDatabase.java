package dev.lopper.operation;

import static dev.lopper.testing.TaskRuns.awaitTaskRuns;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.testing.Api;
import dev.lopper.testing.SandboxClient;
import dev.lopper.testing.TestPostgres;
import dev.lopper.testing.TestTable;
import java.util.ArrayList;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;

/** A source whose tables each have the name of the {@link TestTable} that copies them. */
final class SourceDatabase implements AutoCloseable {
  static final String ORDERS =
      "(id bigint PRIMARY KEY, created_at timestamptz, status text, note text)";

  final TestPostgres server = TestPostgres.shared();
  final String name = server.createDatabase();
  private final JdbcClient jdbc = server.jdbc(name);
  private final List<TestTable> tables = new ArrayList<>();
  private final Api api;
  private final SandboxClient bigQuery;

  SourceDatabase(Api api, SandboxClient bigQuery) {
    this.api = api;
    this.bigQuery = bigQuery;
    String settings =
        "{'type': 'POSTGRES', 'host': '%s', 'port': %d, 'database': '%s', 'user': '%s', 'password': '%s'}"
            .formatted(server.host(), server.port(), name, server.user(), server.password());
    api.put("/api/v1/sources/" + name, settings.replace('\'', '"')).expect(201);
  }

  /** Creates it at the source, and does not save it in Lopper yet. */
  TestTable create(String shape) {
    TestTable table = new TestTable(api, bigQuery);
    tables.add(table);
    run(table, "CREATE TABLE $T " + shape);
    return table.with(
        "'columns': [], 'source': {'name': '%s', 'table': 'public.%s'}"
            .formatted(name, table.name));
  }

  /** Orders numbered from 1, spread over so many days from 2010-01-01 on. */
  TestTable orders(int rows, int days) {
    TestTable table = create(ORDERS);
    run(
        table,
        """
        INSERT INTO $T SELECT n, '2010-01-01Z'::timestamptz + (n %% %d) * interval '24 hours', 'new', md5(n::text)
        FROM generate_series(1, %d) n"""
            .formatted(days, rows));
    return table;
  }

  /** {@code $T} stands for the table. */
  void run(TestTable table, String sql) {
    jdbc.sql(sql.replace("$T", table.name)).update();
  }

  List<String> rows(TestTable table) {
    return jdbc
        .sql(
            "SELECT concat_ws('|', id, coalesce(extract(epoch FROM created_at)::int8::text, 'null'),"
                + " status, note) FROM "
                + table.name)
        .query(String.class)
        .list()
        .stream()
        .sorted()
        .toList();
  }

  static List<String> copiedRows(TestTable table) {
    return table.rows("id, UNIX_SECONDS(created_at), status, note");
  }

  void awaitEqual(TestTable table) {
    awaitTaskRuns()
        .untilAsserted(
            () -> {
              table.ask("flush");
              assertThat(table.status().get("pendingChanges").asLong()).isZero();
              assertThat(copiedRows(table)).isEqualTo(rows(table));
            });
  }

  @Override
  public void close() {
    tables.forEach(table -> api.delete(table.route() + "?force=true"));
    api.delete("/api/v1/sources/" + name);
  }
}
