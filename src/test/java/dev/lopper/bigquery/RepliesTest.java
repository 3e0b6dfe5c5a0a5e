package dev.lopper.bigquery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.lopper.change.Row;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.TableName;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Replies that BigQuery's documentation allows and the sandbox never gives. */
class RepliesTest {
  private static final Columns TEXT = Columns.of(List.of(Column.of("a", Type.STRING)));
  private static final String DONE = "{'status': {'state': 'DONE'}}";

  private record Reply(int status, String body) {}

  private final Queue<Reply> replies = new ConcurrentLinkedQueue<>();
  private final List<String> calls = new CopyOnWriteArrayList<>();
  private HttpServer server;
  private String url;
  private Jobs jobs;

  @BeforeEach
  void serve() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
    url = "http://127.0.0.1:" + server.getAddress().getPort();
    jobs = Loopback.warehouse("example.com:shop", "europe-west2", url).jobs();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      exchange.getRequestBody().readAllBytes();
      calls.add(
          exchange.getRequestURI() + " " + exchange.getRequestHeaders().getFirst("Content-Range"));
      Reply reply = replies.remove();
      byte[] body = reply.body().replace('\'', '"').getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      if (calls.size() == 1) {
        exchange.getResponseHeaders().set("Location", url + "/session");
      }
      exchange.sendResponseHeaders(reply.status(), body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private void reply(int status, String body) {
    replies.add(new Reply(status, body));
  }

  private void refuse(int status, String reason, String message) {
    reply(
        status,
        "{'error': {'code': %d, 'message': '%s', 'errors': [{'reason': '%s', 'message': '%2$s'}]}}"
            .formatted(status, message, reason));
  }

  private JobStatus load(String text) {
    return jobs.load(
        "j", new TableName("p", "d", "t"), List.of(Row.of(TEXT, new Value.Scalar(text))));
  }

  private static BigQueryFailureException failureOf(Runnable call) {
    return catchThrowableOfType(BigQueryFailureException.class, call::run);
  }

  @ParameterizedTest
  @CsvSource({
    "403, billingNotEnabled, DISABLED",
    "403, accessNotConfigured, DISABLED",
    "403, policyViolation, DENIED",
    "403, blocked, UNAVAILABLE",
    "403, rateLimitExceeded, RATE_LIMIT",
    "403, quotaExceeded, QUOTA",
    "400, tableUnavailable, UNAVAILABLE",
    "400, jobBackendError, UNAVAILABLE",
    "400, resourcesExceeded, INVALID",
    "501, notImplemented, INVALID"
  })
  void aReasonMeansTheSameOnACallAndInAJob(int status, String reason, FailureKind kind) {
    refuse(status, reason, "No.");
    reply(200, "{'status': {'state': 'DONE', 'errorResult': {'reason': '" + reason + "'}}}");

    assertThat(failureOf(() -> jobs.query("j", "SELECT 1", null)).kind()).isEqualTo(kind);
    assertThat(jobs.status("j").orElseThrow().failure().kind()).isEqualTo(kind);
  }

  @Test
  void aRepeatedIdIsRunningEvenIfItsJobCannotBeFetchedYet() {
    refuse(409, "duplicate", "Already Exists: Job example.com:shop:europe-west2.j");
    refuse(404, "notFound", "Not found: Job");

    assertThat(jobs.query("j", "SELECT 1", null).done()).isFalse();
    assertThat(jobs.status("j")).isEmpty();
    assertThat(calls.get(1)).contains("/projects/example.com:shop/jobs/j", "location=europe-west2");
  }

  @Test
  void aJobMayHaveWarningsAndNoStatistics() {
    reply(200, "{'status': {'state': 'DONE', 'errors': [{'reason': 'invalid'}]}}");

    assertThat(jobs.query("j", "SELECT 1", null))
        .isEqualTo(new JobStatus(true, JobStats.NONE, null, null, null));
  }

  @Test
  void aFailedLoadNamesItsCauseWhateverTheRowSays() {
    String start = "Error while reading data, error message: JSON ";
    String summary =
        start
            + "table encountered too many errors, giving up. Rows: 1; errors: 1. Please look into the errors[] collection for more details.";
    String cause = start + "parsing error; Field: a; Value: due to concurrent update";
    String failed =
        "{'status': {'state': 'DONE', 'errorResult': {'reason': 'invalid', 'message': '%s'}, 'errors': [{'message': '%1$s'}, {'message': '%s'}]}}";

    for (String result : List.of(summary, cause)) {
      reply(200, failed.formatted(result, cause));
      BigQueryFailureException failure = jobs.status("j").orElseThrow().failure();

      assertThat(failure.verbatim()).isEqualTo(cause);
      assertThat(failure.explanation())
          .startsWith("Error while reading data")
          .doesNotContain("concurrent");
      assertThat(failure.kind()).isEqualTo(FailureKind.INVALID);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "404, notFound, Not Found, UNAVAILABLE",
    "410, gone, Gone, UNAVAILABLE",
    "404, notFound, Not found: Dataset p:d, NOT_FOUND"
  })
  void onlyALapsedUploadIsStartedAgain(
      int status, String reason, String message, FailureKind kind) {
    reply(200, "{}");
    refuse(status, reason, message);

    assertThat(failureOf(() -> load("x")).kind()).isEqualTo(kind);
  }

  @Test
  void anUploadThatEndsExactlyWhereAChunkDoesIsFinished() {
    int chunk = ResumableUpload.CHUNK_BYTES;
    reply(200, "{}");
    reply(308, "{}");
    reply(200, DONE);

    assertThat(load("x".repeat(2 * chunk - "{'a':''}\n".length())).done()).isTrue();
    assertThat(calls.subList(1, 3))
        .containsExactly(
            "/session bytes 0-" + (chunk - 1) + "/*",
            "/session bytes " + chunk + "-" + (2 * chunk - 1) + "/" + 2 * chunk);
  }

  @Test
  void aResultIsReadExactlyAndPastAnEmptyPage() {
    Column range =
        new Column(
            "r",
            Type.RANGE,
            Column.Mode.NULLABLE,
            List.of(),
            new Column.Traits(null, null, null, Type.TIMESTAMP, false, false));
    reply(
        200,
        "{'configuration': {'query': {'destinationTable': {'projectId': 'p', 'datasetId': '_d', 'tableId': 'anon'}}}}");
    reply(
        200,
        "{'pageToken': 'b', 'rows': [{'f': [{'v': '253402300799999999'}, {'v': '[-1, UNBOUNDED)'}]}]}");
    reply(200, "{'pageToken': 'c'}");
    reply(200, "{'rows': [{'f': [{'v': '1.767225600000001E9'}, {'v': null}]}]}");
    List<Value> values = new ArrayList<>();

    jobs.read(
        "j",
        Columns.of(List.of(Column.of("t", Type.TIMESTAMP), range)),
        row -> values.addAll(row.values()));

    assertThat(values)
        .containsExactly(
            new Value.Scalar("9999-12-31T23:59:59.999999Z"),
            new Value.Scalar("[1969-12-31T23:59:59.999999Z, UNBOUNDED)"),
            new Value.Scalar("2026-01-01T00:00:00.000001Z"),
            Value.NULL);
    assertThat(calls.get(3)).contains("pageToken=c", "useInt64Timestamp=true");
  }

  @Test
  void aStatementOverAMebibyteIsNotSent() {
    String longest = "é".repeat(1 << 19);
    reply(200, DONE);

    assertThat(jobs.query("j", longest, null).done()).isTrue();
    assertThat(failureOf(() -> jobs.query("k", longest + " ", null)).explanation())
        .contains("1,048,577 bytes", "at most 1,048,576", "fewer columns");
    assertThat(failureOf(() -> jobs.dryRun(longest + " ")).kind()).isEqualTo(FailureKind.TOO_LONG);
    assertThat(calls).hasSize(1);
  }
}
