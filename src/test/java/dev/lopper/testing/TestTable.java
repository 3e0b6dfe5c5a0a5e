package dev.lopper.testing;

import static dev.lopper.testing.TaskRuns.awaitTaskRuns;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * A pushed table in a dataset of its own, driven over REST. JSON is written with single quotes.
 * Unless told otherwise it is {@code orders(id, created_at, status, note)}, pruned by day.
 */
public final class TestTable {
  public final String name = Scratch.uniqueName();

  private final Api api;
  private final SandboxClient bigQuery;
  private final ObjectNode settings;

  public TestTable(Api api, SandboxClient bigQuery) {
    this.api = api;
    this.bigQuery = bigQuery;
    this.settings =
        (ObjectNode)
            json(
                """
                {'destination': 'sandbox', 'dataset': '%s', 'table': 'orders', 'primaryKey': ['id'],
                 'mergePredicate': {'enabled': true, 'column': 'created_at'}, 'flushInterval': 'PT1H'}
                """
                    .formatted(name));
    columns("id INT64", "created_at TIMESTAMP", "status STRING", "note STRING");
  }

  public static JsonNode json(String singleQuoted) {
    return JsonMapper.shared().readTree(singleQuoted.replace('\'', '"'));
  }

  /** Replaces the top-level settings that are given, such as {@code 'deletes': 'SOFT'}. */
  public TestTable with(String members) {
    settings.setAll((ObjectNode) json("{" + members + "}"));
    return this;
  }

  /** Its merges then guess, look up, and trust an insert to be new. */
  public TestTable withoutIndex() {
    return with("'keyIndex': false, 'trustInserts': true");
  }

  /** Names another BigQuery table, with the consent that this needs. */
  public TestTable movedTo(String table) {
    return with(
        "'table': '%1$s', 'confirm': ['new-target:sandbox.%2$s.%1$s']".formatted(table, name));
  }

  /** Each is a name, a type and perhaps a mode. */
  public TestTable columns(String... columns) {
    var array = settings.putArray("columns");
    for (String column : columns) {
      String[] words = column.split(" ", -1);
      ObjectNode added = array.addObject().put("name", words[0]).put("type", words[1]);
      if (words.length > 2) {
        added.put("mode", words[2]);
      }
    }
    return this;
  }

  public String route() {
    return "/api/v1/tables/" + name;
  }

  public String settings() {
    return settings.toString();
  }

  public Reply put() {
    return api.put(route(), settings());
  }

  public TestTable save() {
    Reply reply = put();
    assertThat(reply.status()).as(reply.text()).isIn(200, 201);
    return this;
  }

  /** The target's name in SQL. */
  public String target() {
    return name + "." + settings.get("table").asString();
  }

  public TestTable push(String... changes) {
    api.post(route() + "/changes", String.join("\n", changes).replace('\'', '"')).expect(202);
    return this;
  }

  public TestTable ask(String action) {
    api.post(route() + "/" + action).expect(202);
    return this;
  }

  /** Pushes, flushes, and gives the merge once it is recorded. */
  public JsonNode merge(String... changes) {
    return push(changes).ask("flush").drained();
  }

  /** Waits until nothing is pending, and gives the newest merge. A hold fails the test. */
  public JsonNode drained() {
    JsonNode status =
        awaitStatus(
            s -> s.get("pendingChanges").asLong() == 0 || s.get("state").asString().equals("HELD"));
    assertThat(status.get("state").asString()).as(status.toString()).isNotEqualTo("HELD");
    return api.get(route() + "/merges?limit=1").expect(200).json().get("items").get(0);
  }

  /** Pushes, and waits until the live view shows all that is pending. */
  public TestTable show(String... changes) {
    push(changes).ask("live-view/refresh");
    awaitStatus(s -> s.at("/liveView/changesNotVisible").asLong() == 0);
    return this;
  }

  /** Waits for a hold, and gives its reason. */
  public String held() {
    return awaitStatus(s -> s.get("state").asString().equals("HELD")).get("lastError").asString();
  }

  /** Waits until the key index is ready, and gives its status. */
  public JsonNode indexed() {
    return awaitStatus(s -> s.at("/keyIndex/state").asString().equals("READY")).get("keyIndex");
  }

  public JsonNode awaitStatus(Predicate<JsonNode> condition) {
    return awaitTaskRuns().until(this::status, condition);
  }

  public JsonNode status() {
    return api.get(route() + "/status").expect(200).json();
  }

  public List<String> alerts() {
    return status().get("alerts").findValuesAsString("kind");
  }

  public JsonNode merges() {
    return api.get(route() + "/merges").expect(200).json().get("items");
  }

  /** The target's rows as lines such as {@code 1|paid}, sorted as text. */
  public List<String> rows(String columns) {
    return rowsOf(target(), columns);
  }

  /** The same of the live view. */
  public List<String> liveRows(String columns) {
    return rowsOf(target() + "__live", columns);
  }

  private List<String> rowsOf(String table, String columns) {
    String column = settings.path("mergePredicate").path("column").asString("");
    String filter =
        settings.path("requirePartitionFilter").asBoolean(false)
            ? " WHERE " + column + " IS NULL OR " + column + " IS NOT NULL"
            : "";
    return bigQuery.lines("SELECT " + columns + " FROM " + table + filter).stream()
        .sorted()
        .toList();
  }

  /** The kinds of a merge's jobs, in order. */
  public static List<String> kinds(JsonNode merge) {
    return merge.get("jobs").findValuesAsString("kind");
  }
}
