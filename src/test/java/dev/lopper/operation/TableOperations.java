package dev.lopper.operation;

import static dev.lopper.testing.TaskRuns.awaitTaskRuns;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.testing.Api;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/** One table's operations, over REST. JSON is written with single quotes. */
record TableOperations(Api api, String route) {
  private static final Set<String> UNDER_WAY = Set.of("QUEUED", "RUNNING");

  long start(String action, String body) {
    return api.post(route + "/" + action, body.replace('\'', '"'))
        .expect(202)
        .json()
        .get("id")
        .asLong();
  }

  /** Starts one, and gives it once it is done. */
  JsonNode run(String action, String body) {
    return awaitState(start(action, body), "DONE");
  }

  /** Runs a verification, and gives what it found. */
  JsonNode verify(String body) {
    return findings(run("verify", body));
  }

  JsonNode findings(JsonNode verification) {
    return api.get(path(verification) + "/findings").expect(200).json();
  }

  JsonNode all() {
    return api.get(route + "/operations").expect(200).json().get("items");
  }

  long newest() {
    return all().get(0).get("id").asLong();
  }

  JsonNode newestBackfill() {
    return all()
        .valueStream()
        .filter(each -> each.get("kind").asString().equals("BACKFILL"))
        .findFirst()
        .orElseThrow();
  }

  /** A migration may be queued after a backfill, or have another one take its place. */
  void awaitNewestBackfill() {
    awaitTaskRuns().until(() -> newestBackfill().get("state").asString(), "DONE"::equals);
  }

  JsonNode awaitState(long id, String state) {
    JsonNode settled = awaitThat(id, each -> !UNDER_WAY.contains(each.get("state").asString()));
    assertThat(settled.get("state").asString()).as(settled.toString()).isEqualTo(state);
    return settled;
  }

  JsonNode awaitThat(long id, Predicate<JsonNode> condition) {
    return awaitTaskRuns()
        .until(() -> api.get(route + "/operations/" + id).expect(200).json(), condition);
  }

  void ask(long id, String action, int status) {
    api.post(route + "/operations/" + id + "/" + action).expect(status);
  }

  JsonNode jobs(JsonNode operation) {
    return api.get(path(operation) + "/jobs").expect(200).json().get("items");
  }

  List<String> jobKinds(JsonNode operation) {
    return jobs(operation).findValuesAsString("kind");
  }

  static String summary(JsonNode operation) {
    return operation.get("summary").asString();
  }

  private String path(JsonNode operation) {
    return route + "/operations/" + operation.get("id");
  }
}
