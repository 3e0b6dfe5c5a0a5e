package dev.lopper.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lopper.testing.Visitor;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The forms show all their errors at once, and an outdated one changes nothing. */
class FormErrorsIT extends ConsoleIT {
  private static final Pattern INVALID =
      Pattern.compile("id=\"([\\w.]+)-notes\">\\s*<p class=\"field-error\"");

  private Visitor admin;

  @BeforeEach
  void signIn() {
    admin = Visitor.signedIn(api.url(), Visitor.newUser(api, "ADMIN"), Visitor.PASSWORD);
  }

  private List<String> invalidFields(String path, Map<String, String> form) {
    return INVALID
        .matcher(admin.post(path, form).expect(422).text())
        .results()
        .map(found -> found.group(1))
        .toList();
  }

  private String hidden(String path, String field) {
    return Pattern.compile("name=\"" + field + "\" value=\"([^\"]*)")
        .matcher(admin.get(path).text())
        .results()
        .findFirst()
        .orElseThrow()
        .group(1);
  }

  @Test
  void everyErrorShowsAtOnce() {
    createTable("");
    assertThat(
            invalidFields(
                "/destinations",
                Map.of(
                    "name",
                    "a b",
                    "location",
                    "US",
                    "pricePerTib",
                    "6,25",
                    "pricePerSlotHour",
                    "x")))
        .containsExactly("name", "project", "pricePerTib", "pricePerSlotHour");
    assertThat(
            invalidFields("/access", Map.of("name", "a b", "role", "VIEWER", "password", "short")))
        .containsExactly("name", "password");
    assertThat(
            invalidFields(
                "/access/tokens", Map.of("name", "", "role", "VIEWER", "tables", "t", "days", "7")))
        .containsExactly("name", "tables");
    assertThat(
            invalidFields(
                "/account",
                Map.of("current", Visitor.PASSWORD, "password", "short", "repeated", "other")))
        .containsExactly("password", "repeated");
    assertThat(
            invalidFields(
                address + "/settings",
                Map.of(
                    "version",
                    "0",
                    "flushInterval",
                    "1s",
                    "maximumBytesBilled",
                    "lots",
                    "dataset",
                    "a b")))
        .containsExactly("flushInterval", "maximumBytesBilled", "dataset");
  }

  @Test
  void whatWasTypedIsNeverDroppedUnsaid() {
    createTable("");
    assertThat(
            admin
                .post(
                    address + "/settings",
                    Map.of("version", "0", "flushInterval", "90.5s", "preview", "true"))
                .expect(200)
                .text())
        .containsOnlyOnce("whole seconds, as 90");
    assertThat(
            admin
                .post(address + "/settings", Map.of("version", "0", "source.topic", "orders"))
                .expect(422)
                .text())
        .contains("Only a Kafka source has one");
    assertThat(
            admin.post(address + "/verify/schedule", Map.of("every", "PT168H")).expect(422).text())
        .contains("Choose at least one thing")
        .containsPattern("value=\"PT168H\"\\s+selected");
  }

  @Test
  void anOutdatedPageGivesBackNoRoleAndDeletesNothingNewer() {
    String user = Visitor.newUser(api, "EDITOR");
    String seen = hidden("/access/users/" + user, "seen");
    api.put("/api/v1/users/" + user, "{\"role\": \"VIEWER\"}").expect(200);
    admin
        .post("/access/users/" + user, Map.of("seen", seen, "role", "EDITOR", "password", ""))
        .expect(412);
    admin.post("/access/users/" + user + "/remove", Map.of("seen", seen)).expect(412);

    String destination = "/api/v1/destinations/" + name;
    api.put(destination, "{\"project\": \"example-1\", \"location\": \"EU\"}").expect(201);
    String version = hidden("/destinations/" + name + "/settings", "version");
    api.put(destination, "{\"project\": \"example-2\", \"location\": \"EU\"}").expect(200);
    admin.post("/destinations/" + name + "/delete", Map.of("version", version)).expect(412);
    api.delete(destination).expect(204);

    admin
        .post("/access/tokens", Map.of("name", name, "role", "VIEWER", "tables", "", "days", "7"))
        .expect(200);
    admin
        .post("/access/tokens/" + name + "/revoke", Map.of("createdAt", Instant.EPOCH.toString()))
        .expect(302);
    api.delete("/api/v1/tokens/" + name).expect(204);
  }

  @Test
  void pagesNameAGranularityAsItsLabelDoes() {
    createTable("");
    assertThat(admin.get(address + "/details").expect(200).text()).contains("Daily on day");
    assertThat(
            admin.get(address + "/repartition?column=day&granularity=MONTHLY").expect(200).text())
        .contains("The table is", "daily on day to monthly on day")
        .doesNotContain("DAILY on");
    String operation =
        "/operations/"
            + api.post(route + "/repartition", "{\"granularity\": \"MONTHLY\"}")
                .expect(202)
                .json()
                .get("id");
    await().until(() -> api.get(route + operation).json().get("state").asString().equals("DONE"));
    assertThat(admin.get(address + operation).text()).contains("monthly on day");
    for (String page : List.of("", "/activity", "/operations", operation)) {
      assertThat(admin.get(address + page).expect(200).text())
          .doesNotContain("DAILY on", "MONTHLY on");
    }
  }
}
