package dev.lopper.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.testing.Api;
import dev.lopper.testing.Reply;
import dev.lopper.testing.Visitor;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class PatchIT extends ConsoleIT {
  private Reply patch(Api client, String body) {
    return client
        .withHeader("Content-Type", "application/merge-patch+json")
        .send("PATCH", route, BodyPublishers.ofString(body.replace('\'', '"')));
  }

  @Test
  void aPatchChangesWhatItNamesAndNullResets() {
    createTable(
        ", \"deletes\": \"SOFT\", \"maximumBytesBilled\": 123456789012, \"flushInterval\": \"PT7M\", \"excludedColumns\": [\"a\", \"b\"]");
    ObjectNode expected = (ObjectNode) settings();
    expected.put("version", 1).put("flushInterval", "PT5M").remove("maximumBytesBilled");
    expected.withObject("mergePredicate").put("enabled", true);
    expected.putArray("excludedColumns").add("b");

    Reply reply =
        patch(
            api,
            "{'mergePredicate': {'enabled': true}, 'flushInterval': null, 'maximumBytesBilled': null, 'excludedColumns': ['b']}");

    assertThat(reply.expect(200).header("ETag")).isEqualTo("\"1\"");
    assertThat(settings()).isEqualTo(expected);
    patch(api, "{}").expect(200);
    assertThat(settings()).isEqualTo(expected);
  }

  @Test
  void aBadPatchChangesNothing() {
    patch(api, "{}").expect(404);
    createTable("");
    JsonNode before = settings();

    for (String bad :
        List.of(
            "{'flushIntervl': null}",
            "{'flushInterval': '1s'}",
            "{'dataset': null}",
            "{'mergePredicate': 3}",
            "[]",
            "null")) {
      assertThat(patch(api, bad).status()).as(bad).isIn(400, 422);
    }
    assertThat(patch(api, "{'table': 'other'}").expect(409).text()).contains("new-target");
    assertThat(settings()).isEqualTo(before);
  }

  @Test
  void anOldTagMatchesNeitherALaterVersionNorALaterTableOfTheName() {
    createTable("");
    Api first = api.withHeader("If-Match", api.get(route).header("ETag"));
    String second = patch(first, "{'flushInterval': '2m'}").expect(200).header("ETag");
    patch(first, "{'flushInterval': '3m'}").expect(412);

    api.delete(route).expect(204);
    createTable("");

    patch(first, "{'flushInterval': '3m'}").expect(412);
    patch(api.withHeader("If-Match", second), "{'flushInterval': '3m'}").expect(412);
    Visitor editor = Visitor.signedIn(api.url(), Visitor.newUser(api, "EDITOR"), Visitor.PASSWORD);
    editor.post(address + "/settings", Map.of("version", "0", "flushInterval", "3m")).expect(412);
    editor.post(address + "/delete", Map.of("version", "0", "unmerged", "0")).expect(409);
    assertThat(settings().get("flushInterval").asString()).isEqualTo("PT5M");
    patch(api.withHeader("If-Match", api.get(route).header("ETag")), "{'flushInterval': '3m'}")
        .expect(200);
  }

  @Test
  void patchesAtTheSameTimeAllTakeEffect() {
    createTable("");
    List<CompletableFuture<Reply>> sent =
        Stream.of("{'flushInterval': '2m'}", "{'keyIndex': false}", "{'onTruncate': 'IGNORE'}")
            .map(
                body ->
                    CompletableFuture.supplyAsync(
                        () -> patch(api, body), task -> new Thread(task).start()))
            .toList();
    sent.forEach(reply -> reply.join().expect(200));

    assertThat(settings().toString())
        .contains("PT2M", "\"keyIndex\":false", "\"onTruncate\":\"IGNORE\"");
  }
}
