package dev.lopper.web.error;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.testing.Api;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Reply;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URL;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class ProblemsIT extends LopperIT {
  private static final String TOKENS = "/api/v1/tokens";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {"name": "a", "role": "boss"} | role | 'role' must be one of INGEST, VIEWER, EDITOR, ADMIN.
          {"name": "a", "role": 3} | role | 'role' must be one of INGEST, VIEWER, EDITOR, ADMIN.
          {"name": "a"} | role | 'role' is required.
          {"name": "a", "rol": "admin"} | rol | 'rol' is not a known field. The fields here are expiresAt, name, role, tables.
          {"name": {}, "role": "admin"} | name | 'name' must be text.
          {"name": "a", "role": "ingest", "tables": "t"} | tables | 'tables' must be a list.
          {"name": "a", "role": "ingest", "tables": ["t", []]} | tables[1] | 'tables[1]' must be text.
          {"name": "a", "role": "ingest", "tables": [null]} | tables[0] | 'tables[0]' is required.
          {"name": "a", "role": "admin", "expiresAt": "soon"} | expiresAt | 'expiresAt' must be a time such as 2030-01-31T09:00:00Z.
          {"name": "a b", "role": "admin"} | name | A name has 1 to 100 letters, digits, '_' or '-'.
          [] | `` | The body must be an object.
          """)
  void anInvalidFieldIsNamedInPlainWords(String body, String field, String message) {
    JsonNode errors = problem(api.post(TOKENS, body), 422, "invalid").get("errors");

    assertThat(errors).hasSize(1);
    assertThat(errors.get(0).get("field").asString()).isEqualTo(field);
    assertThat(errors.get(0).get("message").asString()).isEqualTo(message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "null",
        "{\"name\": hunter2}",
        "{\"name\": \"hunter2",
        "{\"name\": \"a\", \"role\": \"admin\"} {}",
        "{\"name\": \"a\", \"role\": \"viewer\", \"role\": \"admin\"}"
      })
  void malformedJsonGets400AndIsNotQuoted(String body) {
    Reply reply = api.post(TOKENS, body);

    problem(reply, 400, "malformed");
    assertThat(reply.text()).doesNotContain("hunter2");
  }

  @Test
  void anAddressThatCouldNameNothingIsNotFound() {
    api.get("/api/v1/tables/orders/merges/abc").expect(404);
    api.get("/api/v1/tables/orders/operations/99999999999999999999").expect(404);
    api.delete("/api/v1/tables/orders/alerts/NOPE").expect(404);
  }

  @Test
  void everyKindOfErrorIsAProblemWhateverTheClientAccepts() {
    Api client = api.withHeader("Accept", "text/html");

    problem(client.anonymous().get(TOKENS), 401, "unauthenticated");
    problem(client.withToken("wrong").get(TOKENS), 401, "unauthenticated");
    problem(client.get("/api/v1/nothing"), 404, "not-found");
    problem(client.delete(TOKENS + "/nobody"), 404, "not-found");
    problem(client.get(TOKENS), 406, "not-acceptable");
    problem(client.get("/api/v1//tokens"), 400, "malformed");
    problem(client.delete(TOKENS + "/a%2Fb"), 400, "malformed");
    problem(client.get("/api/v1/audit?actor=%00"), 400, "malformed");
    problem(client.get("/api/v1/audit?limit=many"), 422, "invalid");
    Reply wrongMethod = client.put(TOKENS, "{}");
    problem(wrongMethod, 405, "method-not-allowed");
    assertThat(wrongMethod.header("Allow")).contains("GET", "POST");
    problem(
        client.withHeader("Content-Encoding", "br").post(TOKENS, "{}"),
        415,
        "unsupported-encoding");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "application/x-www-form-urlencoded",
        "text/plain",
        "multipart/form-data",
        "application/json; charset=utf-8",
        "nonsense"
      })
  void jsonIsReadWhateverItsContentType(String type) {
    api.withHeader("Content-Type", type).post(TOKENS + "?x=1", tokenRequest()).expect(201);
  }

  @Test
  void jsonIsReadWithAByteOrderMarkInUtf16OrGzipped() throws IOException {
    send(("\uFEFF" + tokenRequest()).getBytes(UTF_8)).expect(201);
    send(tokenRequest().getBytes(UTF_16)).expect(201);
    send(tokenRequest().getBytes(UTF_16LE)).expect(201);
    send(gzip(("\uFEFF" + tokenRequest()).getBytes(UTF_16LE))).expect(201);
  }

  @Test
  void theSizeLimitAppliesAfterUnzipping() throws IOException {
    byte[] body = gzip((" ".repeat(8 << 20) + tokenRequest()).getBytes(UTF_8));

    assertThat(problem(send(body), 413, "too-large").get("detail").asString()).contains("8 MiB");
  }

  @Test
  void bytesThatAreNotTextAreRefusedRatherThanReplaced() {
    Reply reply = send(new byte[] {'"', 'a', (byte) 0xE9, '"'});

    assertThat(problem(reply, 400, "malformed").get("detail").asString()).contains("UTF-8");
  }

  @ParameterizedTest
  @CsvSource({"%,400", "a=%F,400", "a=%-1,400", "a=%E9,400", "=a,400", "&&a&b=+%C3%A9=&,200"})
  void anyQueryEndsInParametersOrAClearError(String query, int status) throws IOException {
    // Java's newer client refuses to send a broken escape.
    HttpURLConnection request =
        (HttpURLConnection) new URL(api.url() + "/api/v1/audit?" + query).openConnection();
    String token =
        api.post(TOKENS, tokenRequest().replace("viewer", "admin")).json().get("token").asString();
    request.setRequestProperty("Authorization", "Bearer " + token);

    assertThat(request.getResponseCode()).isEqualTo(status);
    if (status == 400) {
      assertThat(new String(request.getErrorStream().readAllBytes(), UTF_8))
          .contains("problem:malformed", "address, headers or parameters are malformed.");
    }
  }

  private Reply send(byte[] body) {
    return api.send("POST", TOKENS, BodyPublishers.ofByteArray(body));
  }

  private static String tokenRequest() {
    return "{\"name\": \"%s\", \"role\": \"viewer\"}".formatted(uniqueName());
  }

  private static byte[] gzip(byte[] plain) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
      out.write(plain);
    }
    return packed.toByteArray();
  }

  private static JsonNode problem(Reply reply, int status, String kind) {
    reply.expect(status);
    assertThat(reply.header("Content-Type")).startsWith("application/problem+json");
    JsonNode problem = reply.json();
    assertThat(problem.get("type").asString()).isEqualTo("urn:lopper:problem:" + kind);
    assertThat(problem.get("status").asInt()).isEqualTo(status);
    return problem;
  }
}
