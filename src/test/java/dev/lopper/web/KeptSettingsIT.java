package dev.lopper.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.table.Tables;
import dev.lopper.testing.Visitor;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.HexFormat;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import tools.jackson.databind.node.ObjectNode;

/**
 * Whatever changes one setting keeps all the others, and the secret that no page or reply holds.
 */
class KeptSettingsIT extends ConsoleIT {
  private static final String SECRET = "a secret of the privacy team";

  @Autowired private Tables tables;

  @Test
  void aFormTheSwitchAPatchAndABulkActionEachKeepTheRest() throws Exception {
    createTable(
"""
, "mode": "HISTORY", "liveView": {"mergeInterval": "PT6H1S"}, "keyIndex": false, "onTruncate": "IGNORE",
"metadataColumns": {"syncedAt": "synced", "deleted": "gone"}, "includedColumns": ["id", "day", "note"],
"hashing": {"columns": ["note"], "secret": "%s"}"""
            .formatted(SECRET));
    ObjectNode expected = (ObjectNode) settings();
    Visitor editor = Visitor.signedIn(api.url(), Visitor.newUser(api, "EDITOR"), Visitor.PASSWORD);

    editor
        .post(
            address + "/settings",
            Map.of(
                "version",
                "0",
                "flushInterval",
                "2m",
                "hashing.columns",
                "note",
                "hashing.secret",
                ""))
        .expect(302);
    assertThat(settings()).isEqualTo(expected.put("version", 1).put("flushInterval", "PT2M"));

    editor
        .post(address + "/predicate", Map.of("version", "1", "mergePredicate.enabled", "true"))
        .expect(200);
    expected.withObject("mergePredicate").put("enabled", true);
    assertThat(settings()).isEqualTo(expected.put("version", 2));

    api.send(
            "PATCH",
            route,
            BodyPublishers.ofString(
                "{\"flushInterval\": \"3m\", \"hashing\": {\"columns\": [\"note\"]}}"))
        .expect(200);
    assertThat(settings()).isEqualTo(expected.put("version", 3).put("flushInterval", "PT3M"));

    editor
        .post(
            "/tables",
            Map.of(
                "bulk",
                "INTERVAL",
                "flushInterval",
                "4m",
                "tick:" + name,
                "" + tables.get(name).id()))
        .expect(302);
    assertThat(settings()).isEqualTo(expected.put("version", 4).put("flushInterval", "PT4M"));

    merge(
        "{\"op\": \"insert\", \"after\": {\"id\": 1, \"day\": \"2024-01-02\", \"note\": \"ann\"}}");
    Mac hmac = Mac.getInstance("HmacSHA256");
    hmac.init(new SecretKeySpec(SECRET.getBytes(UTF_8), "HmacSHA256"));
    assertThat(bigQuery.lines("SELECT note FROM " + name + ".events"))
        .containsExactly(HexFormat.of().formatHex(hmac.doFinal("ann".getBytes(UTF_8))));

    assertThat(
            editor
                .post(
                    address + "/settings",
                    Map.of("version", "4", "flushInterval", "1s", "hashing.secret", SECRET))
                .expect(422)
                .text())
        .contains("Type it again")
        .doesNotContain(SECRET);
  }
}
