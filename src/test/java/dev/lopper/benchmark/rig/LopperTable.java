package dev.lopper.benchmark.rig;

import dev.lopper.testing.Api;
import dev.lopper.testing.Scratch;
import dev.lopper.testing.TestTable;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.charset.StandardCharsets;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A table in Lopper, pruned by the day of {@code created_at}. Closing it leaves the target. */
public final class LopperTable implements AutoCloseable {
  private final Api api;
  private final ObjectNode settings;
  private final String name = Scratch.uniqueName();

  /** {@code members} are further settings, in JSON with single quotes. */
  public LopperTable(Api api, Dataset dataset, String target, String members) {
    this.api = api;
    settings =
        (ObjectNode)
            TestTable.json(
                """
                {'destination': '%s', 'dataset': '%s', 'table': '%s', 'flushInterval': 'PT1H',
                 'mergePredicate': {'enabled': true, 'column': 'created_at'}}
                """
                    .formatted(dataset.project().destination(), dataset.name(), target));
    settings.setAll((ObjectNode) TestTable.json("{" + members + "}"));
    api.put(route(), settings.toString()).expect(201);
  }

  /** Replaces the top-level settings that are given. */
  public void save(String members) {
    settings.setAll((ObjectNode) TestTable.json("{" + members + "}"));
    api.put(route(), settings.toString()).expect(200);
  }

  public String name() {
    return name;
  }

  public void push(String lines) {
    push(lines.getBytes(StandardCharsets.UTF_8));
  }

  public void push(byte[] lines) {
    api.send("POST", route() + "/changes", BodyPublishers.ofByteArray(lines)).expect(202);
  }

  /** Asks for a flush, a pause or the like. */
  public void ask(String action) {
    api.post(route() + "/" + action).expect(202);
  }

  public JsonNode get(String path) {
    return api.get(route() + path).expect(200).json();
  }

  public void awaitPending(long changes) {
    awaitStatus(status -> status.get("pendingChanges").asLong() == changes);
  }

  /** Throws if the table is held, or has set a change aside. */
  public void awaitStatus(Predicate<JsonNode> condition) {
    Waiting.until(
        () -> get("/status"),
        status -> {
          if (status.get("state").asString().equals("HELD")
              || status.get("quarantinedChanges").asLong() > 0) {
            throw new IllegalStateException("The table has stopped: " + status);
          }
          return condition.test(status);
        });
  }

  @Override
  public void close() {
    api.delete(route() + "?force=true").expect(204);
  }

  private String route() {
    return "/api/v1/tables/" + name;
  }

  public void awaitKeyIndex() {
    awaitStatus(status -> status.at("/keyIndex/state").asString().equals("READY"));
  }

  /** Waits for the duplicate check of an adopted table that has no key index. */
  public void awaitDuplicateCheck() {
    Waiting.until(
        () -> get("/operations"), page -> page.at("/items/0/state").asString("").equals("DONE"));
  }
}
