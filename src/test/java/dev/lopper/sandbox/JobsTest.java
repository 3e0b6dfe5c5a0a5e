package dev.lopper.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.cloud.bigquery.BigQueryException;
import com.google.cloud.bigquery.JobId;
import com.google.cloud.bigquery.JobStatus;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.Slow;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobsTest extends WithSandbox {
  private static final String INCREMENT = "UPDATE t SET n = n + 1 WHERE TRUE";

  private final JobId id = Client.newJobId();

  @BeforeEach
  void aCounter() {
    client.run("CREATE TABLE t AS SELECT 0 AS n");
  }

  private ArmedFault inject(Fault fault) {
    return sandbox.faults().inject(fault.dataset(client.dataset).table("t"));
  }

  private String counter() {
    return client.rows("SELECT n FROM t").get(0);
  }

  @ParameterizedTest
  @CsvSource({
    "UNAVAILABLE, 0",
    "GARBLED_ERROR, 0",
    "RATE_LIMITED, 0",
    "ACCESS_DENIED, 0",
    "UNAVAILABLE_AFTER, 1",
    "LOST_REPLY, 1"
  })
  void aJobThatIsSentAgainRunsOnce(FaultKind kind, String afterTheFailure) {
    try (ArmedFault fault = inject(Fault.of(kind).job("UPDATE"))) {
      assertThatThrownBy(() -> client.start(id, INCREMENT)).isInstanceOf(BigQueryException.class);
      assertThat(counter()).isEqualTo(afterTheFailure);
      client.finished(client.start(id, INCREMENT).getJobId());
      assertThat(counter()).isEqualTo("1");
      assertThat(fault.fired()).isEqualTo(1);
    }
  }

  @ParameterizedTest
  @CsvSource({"STALL_BEFORE, 0", "STALL_AFTER, 1"})
  void aStalledJobRunsUntilReleased(FaultKind kind, String meanwhile) {
    try (ArmedFault fault = inject(Fault.of(kind).job("UPDATE"))) {
      assertThat(client.start(id, INCREMENT).getStatus().getState())
          .isEqualTo(JobStatus.State.RUNNING);
      await().until(() -> fault.fired() == 1);
      assertThat(counter()).isEqualTo(meanwhile);
    }
    assertThat(client.finished(id).getStatus().getError()).isNull();
    assertThat(counter()).isEqualTo("1");
  }

  @Test
  void aFailedOrCancelledJobChangesNothingAndIsListed() {
    inject(Fault.of(FaultKind.SERIALIZATION_CONFLICT));
    assertThat(client.failure(INCREMENT).getMessage()).contains("Could not serialize access");
    inject(Fault.of(FaultKind.STALL_BEFORE));
    client.start(id, INCREMENT).cancel();

    assertThat(client.finished(id).getStatus().getError().getReason()).isEqualTo("stopped");
    assertThat(counter()).isEqualTo("0");
    assertThat(client.bigQuery.listJobs().streamAll().map(job -> job.getJobId().getJob()))
        .contains(id.getJob());
    assertThat(
            client.rows(
                "SELECT error_result.reason FROM `test-project`.`region-us`.INFORMATION_SCHEMA.JOBS WHERE job_id = '%s'"
                    .formatted(id.getJob())))
        .containsExactly("stopped");
  }

  @Test
  void writersOfOneTableTakeTurns() {
    CompletableFuture.allOf(
            IntStream.range(0, 8)
                .mapToObj(
                    i ->
                        CompletableFuture.runAsync(
                            () -> client.run(INCREMENT), work -> new Thread(work).start()))
                .toArray(CompletableFuture[]::new))
        .join();
    assertThat(counter()).isEqualTo("8");
  }

  @Test
  void aDeniedPermissionIsNotGranted() {
    inject(Fault.of(FaultKind.ACCESS_DENIED).permission("bigquery.tables.updateData"));

    assertThat(
            client.bigQuery.testIamPermissions(
                client.table("t"), List.of("bigquery.tables.get", "bigquery.tables.updateData")))
        .containsExactly("bigquery.tables.get");
    assertThat(counter()).isEqualTo("0");
    assertThatThrownBy(() -> client.start(id, INCREMENT))
        .hasMessageContaining("bigquery.tables.updateData denied");
  }

  @Test
  void aWebPageCannotCallIt() throws Exception {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(sandbox.url().resolve("/bigquery/v2/projects/p/datasets"));
    assertThat(status(request)).isEqualTo(200);
    assertThat(status(request.header("Origin", "http://localhost:3000"))).isEqualTo(403);
  }

  @Slow
  @Test
  void rowsAndJobsOutliveAKilledProcess(@TempDir Path data) throws Exception {
    ProcessBuilder alone =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            Sandbox.class.getName());
    alone.environment().put("LOPPER_DATA_DIR", data.toString());
    alone.environment().remove("LOPPER_SANDBOX_PORT");
    Process process = alone.redirectError(ProcessBuilder.Redirect.DISCARD).start();
    JobId interrupted = Client.newJobId();
    Client before;
    try (BufferedReader output = process.inputReader()) {
      String line = output.readLine();
      URI url = URI.create(line.substring(line.indexOf("http")));
      before = Client.inNewDataset(url);
      before.run("CREATE TABLE t AS SELECT 0 AS n");
      before.finished(before.start(id, INCREMENT).getJobId());
      assertThat(
              status(
                  HttpRequest.newBuilder(url.resolve("/sandbox/faults"))
                      .POST(HttpRequest.BodyPublishers.ofString("{\"kind\": \"STALL_BEFORE\"}"))))
          .isEqualTo(200);
      before.start(interrupted, INCREMENT);
    } finally {
      process.destroyForcibly().waitFor();
    }

    try (Sandbox restarted = Sandbox.start(data.resolve("sandbox"), 0)) {
      Client after = new Client(restarted.url(), before.dataset);
      after.start(id, INCREMENT);
      assertThat(after.finished(interrupted).getStatus().getError().getReason())
          .isEqualTo("backendError");
      assertThat(after.rows("SELECT n FROM t")).containsExactly("1");
    }
  }

  private static int status(HttpRequest.Builder request) throws IOException, InterruptedException {
    return HttpClient.newHttpClient()
        .send(request.build(), HttpResponse.BodyHandlers.discarding())
        .statusCode();
  }
}
