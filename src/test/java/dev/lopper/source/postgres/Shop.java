package dev.lopper.source.postgres;

import static dev.lopper.testing.TaskRuns.awaitTaskRuns;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.lopper.testing.Api;
import dev.lopper.testing.Reply;
import dev.lopper.testing.SandboxClient;
import dev.lopper.testing.Scratch;
import dev.lopper.testing.TestPostgres;
import dev.lopper.testing.TestSync;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

/** A database of its own as a source. The source, the database and the dataset share one name. */
final class Shop implements AutoCloseable {
  static final String ORDERS =
      "(id bigint PRIMARY KEY, created_at timestamptz NOT NULL DEFAULT '2026-01-01Z', status text, note text)";
  static final String DAILY = "\"mergePredicate\": {\"enabled\": true, \"column\": \"created_at\"}";

  /** 64 KB that do not compress, and so are stored out of line. */
  static final String LARGE =
      "(SELECT string_agg(md5(n::text), '') FROM generate_series(1, 2000) n)";

  final TestPostgres server;
  final String name;
  final JdbcClient jdbc;

  /** More members of the source's settings, each after a comma. */
  private String more = "";

  private final List<String> tables = new ArrayList<>();
  private final HikariDataSource pool;
  private final Api api;
  private final SandboxClient bigQuery;

  Shop(Api api, SandboxClient bigQuery) {
    this(api, bigQuery, TestPostgres.shared());
  }

  Shop(Api api, SandboxClient bigQuery, TestPostgres server) {
    this(api, bigQuery, server, server.createDatabase());
  }

  Shop(Api api, SandboxClient bigQuery, TestPostgres server, String database) {
    this.server = server;
    this.name = database;
    this.pool = server.pool(name);
    this.jdbc = JdbcClient.create(pool);
    this.api = api;
    this.bigQuery = bigQuery;
    connectAs(server.user(), server.password()).expect(201);
  }

  Reply connectAs(String user, String password) {
    return connectTo(server.port(), user, password);
  }

  Reply connectTo(int port, String user, String password) {
    return api.put(
        path(),
        """
        {"type": "POSTGRES", "host": "%s", "port": %d, "database": "%s", "user": "%s", "password": "%s"%s}"""
            .formatted(server.host(), port, name, user, password, more));
  }

  /** Has the next connection saved with these settings too. They are written with single quotes. */
  Shop with(String members) {
    more = members.isEmpty() ? "" : ", " + members.replace('\'', '"');
    return this;
  }

  /** Saves one rule into the shop's dataset, such as {@code 'tables': 'app.*'}. */
  void replicate(String rule) {
    with("'replicate': [{'destination': 'sandbox', 'dataset': '%s', %s}]".formatted(name, rule))
        .connectAs(server.user(), server.password())
        .expect(200);
  }

  /** The name in Lopper of each of the source's tables that is replicated. */
  Map<String, String> replicated() {
    Map<String, String> names = new TreeMap<>();
    api.get(path() + "/tables")
        .expect(200)
        .json()
        .get("items")
        .forEach(
            item ->
                item.get("replicatedAs")
                    .forEach(
                        each ->
                            names.merge(
                                item.get("name").asString(),
                                each.asString(),
                                (one, other) -> one + " " + other)));
    return names;
  }

  /** Why the rules have skipped each table. */
  Map<String, String> skipped() {
    return status()
        .at("/rules/skipped")
        .valueStream()
        .collect(
            Collectors.toMap(
                each -> each.get("table").asString(), each -> each.get("reason").asString()));
  }

  void sync() {
    new TestSync(api, path()).awaitDone();
  }

  String path() {
    return "/api/v1/sources/" + name;
  }

  JsonNode status() {
    return api.get(path() + "/status").expect(200).json();
  }

  /** The preflight's findings of one check, each as its level, message and SQL. */
  String finding(String check) {
    return api.post(path() + "/preflight")
        .expect(200)
        .json()
        .get("findings")
        .valueStream()
        .filter(finding -> finding.get("check").asString().equals(check))
        .map(
            finding ->
                String.join(
                    " | ",
                    finding.get("level").asString(),
                    finding.get("message").asString(),
                    finding.path("sql").asString("no SQL")))
        .collect(Collectors.joining("\n"));
  }

  void awaitState(String state) {
    await().untilAsserted(() -> assertThat(status().toString()).contains("\"" + state + "\""));
  }

  /** Several statements run as one transaction. */
  void run(String sql) {
    try (Connection connection = pool.getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  void breakStream() {
    run(
        "SELECT pg_terminate_backend(active_pid) FROM pg_replication_slots WHERE database = current_database()");
  }

  /** Runs something while Lopper cannot connect. */
  void whileAway(Runnable meanwhile) {
    connectAs("nobody", "wrong").expect(200);
    awaitState("FAILING");
    meanwhile.run();
    connectAs(server.user(), server.password()).expect(200);
  }

  /** Creates and fills a table, and replicates it with a copy. */
  Copy filled(String shape, String fill, String... settings) {
    Copy copy = create(shape);
    copy.run(fill);
    copy.save(true, settings).expect(201);
    return copy;
  }

  void restartServer() {
    server.stop();
    startServer();
  }

  /** Also forgets the connections that its stop broke. */
  void startServer() {
    server.start();
    pool.getHikariPoolMXBean().softEvictConnections();
  }

  String value(String sql) {
    return jdbc.sql(sql).query(String.class).optional().orElse(null);
  }

  /** Creates a table of this shape and replicates it, without a copy since it is empty. */
  Copy stream(String shape, String... settings) {
    Copy copy = create(shape);
    copy.save(false, settings).expect(201);
    return copy;
  }

  /** The same with a copy. Unlike an adopted table, it loses its absent keys at a resync. */
  Copy copyAndStream(String shape) {
    Copy copy = create(shape);
    copy.save(true).expect(201);
    copy.merge();
    return copy;
  }

  Copy create(String shape) {
    Copy copy = new Copy(Scratch.uniqueName());
    run("CREATE TABLE " + copy.name + " " + shape);
    return copy;
  }

  @Override
  public void close() {
    if (more.contains("replicate")) {
      with("").connectAs(server.user(), server.password());
      tables.addAll(replicated().values());
    }
    tables.forEach(table -> api.delete("/api/v1/tables/" + table + "?force=true"));
    api.delete(path());
    pool.close();
  }

  /** A table with one name at the source, in Lopper and in BigQuery. {@code $T} stands for it. */
  final class Copy {
    final String name;

    Copy(String name) {
      this.name = name;
      tables.add(name);
    }

    String path() {
      return "/api/v1/tables/" + name;
    }

    Reply save(boolean backfill, String... settings) {
      return api.put(
          path(),
          """
          {"destination": "sandbox", "dataset": "%s", "table": "%s", %s
           "source": {"name": "%1$s", "table": "public.%2$s", "backfill": %s}}"""
              .formatted(
                  Shop.this.name,
                  name,
                  settings.length == 0 ? "" : String.join(",", settings) + ",",
                  backfill));
    }

    void run(String sql) {
      Shop.this.run(sql.replace("$T", name));
    }

    JsonNode status() {
      return api.get(path() + "/status").expect(200).json();
    }

    /** Waits until all that the source has committed is in the inbox. */
    void awaitCapture() {
      String position = value("SELECT pg_logical_emit_message(true, 'test', '')");
      await()
          .pollInterval(Duration.ofMillis(50))
          .untilAsserted(
              () ->
                  assertThat(
                          value(
                              "SELECT confirmed_flush_lsn >= '%s' FROM pg_replication_slots WHERE database = current_database()"
                                  .formatted(position)))
                      .as(() -> Shop.this.status().toString())
                      .isEqualTo("t"));
    }

    /** Waits until all that the source has committed is merged. */
    void merge() {
      awaitCapture();
      awaitTaskRuns()
          .untilAsserted(
              () -> {
                api.post(path() + "/flush", "");
                JsonNode status = status();
                assertThat(status.get("state").asString() + " " + status.get("pendingChanges"))
                    .as(status::toString)
                    .isEqualTo("RUNNING 0");
              });
    }

    void merge(String sql) {
      run(sql);
      merge();
    }

    /** Waits until the table says that its target has all that the source has committed. */
    void sync() {
      Instant now =
          Instant.ofEpochMilli(
              Long.parseLong(value("SELECT (extract(epoch FROM now()) * 1000)::int8 + 1")));
      awaitTaskRuns()
          .untilAsserted(
              () -> {
                JsonNode status = status();
                if (status.get("pendingChanges").asInt() > 0) {
                  api.post(path() + "/flush", "");
                }
                if (status.get("state").asString().equals("HELD")) {
                  throw new IllegalStateException(status + " " + operations());
                }
                assertThat(
                        Instant.parse(
                            status.path("syncedThrough").asString(Instant.EPOCH.toString())))
                    .as(() -> status + " " + Shop.this.status() + " " + operations())
                    .isAfter(now);
              });
    }

    void sync(String sql) {
      run(sql);
      sync();
    }

    /** Oldest first. */
    List<JsonNode> operations() {
      List<JsonNode> all =
          new ArrayList<>(
              api.get(path() + "/operations?limit=200").expect(200).json().get("items").values());
      Collections.reverse(all);
      return all;
    }

    List<String> operationKinds() {
      return operations().stream().map(each -> each.get("kind").asString()).toList();
    }

    String awaitHold() {
      await().until(() -> status().get("state").asString().equals("HELD"));
      return status().get("lastError").asString();
    }

    JsonNode settings() {
      return api.get(path()).expect(200).json();
    }

    /** Each of the target's columns as {@code name TYPE}, with a date in a name left out. */
    List<String> targetColumns() {
      return bigQuery.definition(Shop.this.name, name).getSchema().getFields().stream()
          .map(
              field ->
                  field.getName().replaceAll("_\\d{8}", "")
                      + " "
                      + field.getType().getStandardType())
          .toList();
    }

    /** Runs GoogleSQL in which {@code $T} stands for the target. */
    List<String> query(String sql) {
      return bigQuery.lines(inTarget(sql));
    }

    void writeTarget(String sql) {
      bigQuery.execute(inTarget(sql));
    }

    private String inTarget(String sql) {
      return sql.replace("$T", "`%s`.`%s`".formatted(Shop.this.name, name));
    }

    /** Compares all of the source's columns, which are integers, texts and timestamps. */
    void assertEqualsSource() {
      List<String> atSource = new ArrayList<>();
      List<String> inTarget = new ArrayList<>();
      jdbc.sql(
              "SELECT attname, format_type(atttypid, NULL) FROM pg_attribute WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped")
          .param(name)
          .query(
              row -> {
                boolean time = row.getString(2).startsWith("timestamp");
                atSource.add(
                    (time ? "extract(epoch FROM %s)::int8::text" : "%s::text")
                        .formatted(row.getString(1)));
                inTarget.add(
                    (time ? "UNIX_SECONDS(CAST(`%s` AS TIMESTAMP))" : "`%s`")
                        .formatted(row.getString(1)));
              });
      String live =
          targetColumns().contains("_lopper_deleted_at TIMESTAMP")
              ? " WHERE _lopper_deleted_at IS NULL"
              : "";
      assertThat(query("SELECT " + String.join(", ", inTarget) + " FROM $T" + live))
          .as(
              () ->
                  atSource
                      + " after "
                      + operations().stream()
                          .map(each -> each.get("reason") + " " + each.get("summary"))
                          .toList())
          .containsExactlyInAnyOrderElementsOf(
              jdbc.sql(
                      "SELECT array_to_string(ARRAY[%s], '|', 'null') FROM %s"
                          .formatted(String.join(", ", atSource), name))
                  .query(String.class)
                  .list());
    }

    JsonNode lastMerge() {
      return api.get(path() + "/merges").expect(200).json().get("items").get(0);
    }

    List<String> rows(String columns) {
      return bigQuery.lines(
          "SELECT %s FROM `%s`.`%s` ORDER BY id".formatted(columns, Shop.this.name, name));
    }
  }
}
