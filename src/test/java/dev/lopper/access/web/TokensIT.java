package dev.lopper.access.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.testing.Api;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Reply;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.simple.JdbcClient;

class TokensIT extends LopperIT {
  private static final String TOKENS = "/api/v1/tokens";

  private final String name = uniqueName();
  @Autowired private JdbcClient jdbc;

  @Test
  void aTokenWorksUntilItIsRevoked() {
    Api holder = api.withToken(secretOf(create("\"role\": \"admin\"")));
    holder.get(TOKENS).expect(200);

    api.delete(TOKENS + "/" + name).expect(204);

    assertThat(holder.get(TOKENS).expect(401).header("WWW-Authenticate")).startsWith("Bearer");
  }

  @Test
  void aTokenStopsWorkingWhenItExpires() {
    Instant expiry = Instant.now().plusSeconds(3600);
    Api holder =
        api.withToken(secretOf(create("\"role\": \"admin\", \"expiresAt\": \"" + expiry + "\"")));
    holder.get(TOKENS).expect(200);

    jdbc.sql("UPDATE api_token SET expires_at = expires_at - interval '1 hour' WHERE name = ?")
        .param(name)
        .update();

    holder.get(TOKENS).expect(401);
  }

  @Test
  void theSecretIsNeitherStoredNorShownAgain() {
    String secret = secretOf(create("\"role\": \"viewer\""));

    String row =
        jdbc.sql("SELECT t::text FROM api_token t WHERE name = ?")
            .param(name)
            .query(String.class)
            .single();
    assertThat(row + api.get(TOKENS).text()).contains(name).doesNotContain(secret.substring(4));
    assertThat(api.get("/api/v1/audit?subjectName=" + name).text())
        .contains(name)
        .doesNotContain(secret.substring(4));
  }

  @Test
  void aTokenRequestWithMisleadingRestrictionsIsRefused() {
    create("\"role\": \"editor\", \"tables\": [\"orders\"]").expect(422);
    create("\"role\": \"ingest\", \"tables\": []").expect(422);
    create("\"role\": \"ingest\", \"table\": \"orders\"").expect(422);
    create("\"role\": \"ingest\", \"expiresAt\": \"2020-01-01T00:00:00Z\"").expect(422);
  }

  @Test
  void aNameInUseIsRefusedAndItsTokenKeepsWorking() {
    String secret = secretOf(create("\"role\": \"admin\""));

    create("\"role\": \"viewer\"").expect(409);

    api.withHeader("Authorization", "bearer  " + secret).get(TOKENS).expect(200);
  }

  @Test
  void theRoleIsCheckedBeforeTheBodyIsRead() {
    api.withToken(secretOf(create("\"role\": \"viewer\""))).post(TOKENS, "{not json").expect(403);
  }

  private Reply create(String fields) {
    return api.post(TOKENS, "{\"name\": \"%s\", %s}".formatted(name, fields));
  }

  private static String secretOf(Reply created) {
    return created.expect(201).json().get("token").asString();
  }
}
