package dev.lopper.web.request;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.testing.Api;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Reply;
import dev.lopper.testing.Slow;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

@Slow
class BodyLimitsIT extends LopperIT {
  @Test
  void everyRouteThatTakesSettingsRefusesABodyThatUnpacksPastTheLimit() throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(new byte[(8 << 20) + 1]);
    }
    List<String> refusals = new ArrayList<>();

    for (Map.Entry<String, JsonNode> path :
        api.get("/v3/api-docs").json().get("paths").properties()) {
      for (Map.Entry<String, JsonNode> route : path.getValue().properties()) {
        if (route.getValue().has("requestBody") && !path.getKey().endsWith("/changes")) {
          Reply reply =
              api.send(
                  route.getKey().toUpperCase(Locale.ROOT),
                  path.getKey().replaceAll("\\{\\w+}", "1"),
                  BodyPublishers.ofByteArray(packed.toByteArray()));
          refusals.add(reply.expect(413).text());
        }
      }
    }

    assertThat(refusals).hasSizeGreaterThan(10).allMatch(text -> text.contains("8 MiB"));
  }

  @Test
  void aClientThatSendsItsWholeBodyFirstStillGetsTheRefusal() {
    String body = " ".repeat(20 << 20);

    assertThat(api.post("/api/v1/tokens", body).expect(413).text()).contains("8 MiB");
    api.anonymous().post("/api/v1/tables/any/changes", body).expect(401);
  }

  @Test
  void aFormPastItsLimitIsRefusedInWordsAndReleasesItsPermit() {
    Api form = api.anonymous().withHeader("Content-Type", "application/x-www-form-urlencoded");

    for (int i = 0; i <= Runtime.getRuntime().maxMemory() / (200 << 20); i++) {
      assertThat(form.post("/login", "username=" + "a".repeat(2 << 20)).expect(413).text())
          .contains("A form holds at most 2 MiB");
    }
  }
}
