package dev.lopper.testing;

import static dev.lopper.testing.TaskRuns.awaitTaskRuns;
import static org.assertj.core.api.Assertions.assertThat;

import tools.jackson.databind.JsonNode;

/** A sync, driven over REST. */
public final class TestSync {
  public final String id;
  private final Api api;

  /** Starts one for the table or the source at this route. */
  public TestSync(Api api, String route) {
    this.api = api;
    JsonNode started = api.post(route + "/sync").expect(202).json();
    assertThat(started.get("state").asString()).isEqualTo("RUNNING");
    this.id = started.get("id").asString();
  }

  public JsonNode read() {
    return api.get("/api/v1/syncs/" + id).expect(200).json();
  }

  public void awaitDone() {
    assertThat(awaitEnd().get("state").asString()).as(() -> read().toString()).isEqualTo("DONE");
  }

  /** Gives the reason. */
  public String awaitFailure() {
    JsonNode sync = awaitEnd();
    assertThat(sync.get("state").asString()).isEqualTo("FAILED");
    return sync.get("reason").asString();
  }

  /** Waits until it runs with these words in its reason. */
  public void awaitWaiting(String words) {
    awaitTaskRuns()
        .untilAsserted(() -> assertThat(read().path("reason").asString("")).contains(words));
    assertThat(read().get("state").asString()).isEqualTo("RUNNING");
  }

  private JsonNode awaitEnd() {
    return awaitTaskRuns()
        .until(this::read, sync -> !sync.get("state").asString().equals("RUNNING"));
  }
}
