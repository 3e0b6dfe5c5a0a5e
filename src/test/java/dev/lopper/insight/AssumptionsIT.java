package dev.lopper.insight;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.cloud.bigquery.BigQuery;
import com.google.cloud.bigquery.DatasetInfo;
import com.google.cloud.bigquery.JobStatistics.QueryStatistics;
import com.microsoft.playwright.Page;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestServiceAccount;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Each test has a project of its own in the sandbox. */
@Slow
class AssumptionsIT extends LopperIT {
  private static final long MIB = 1 << 20;

  @AutoClose private final TestServiceAccount account = new TestServiceAccount();
  private final String project = uniqueName();
  private final String destination = "/api/v1/destinations/" + project;
  private final String route = destination + "/assumptions";
  @Autowired private JdbcClient jdbc;

  @BeforeEach
  void addDestination() {
    saveDestination(project);
  }

  private void saveDestination(String id) {
    Map<String, Object> settings =
        Map.of("project", id, "location", "US", "serviceAccountKey", account.key());
    assertThat(api.put(destination, JsonMapper.shared().writeValueAsString(settings)).status())
        .isIn(200, 201);
  }

  @AfterEach
  void deleteDestination() {
    api.delete(destination).expect(204);
  }

  private JsonNode latest() {
    return api.get(route).expect(200).json();
  }

  private JsonNode ended() {
    return await().until(this::latest, check -> check.hasNonNull("endedAt"));
  }

  private JsonNode check(String request) {
    api.post(route, request.replace('\'', '"')).expect(202);
    return ended();
  }

  private static List<String> ids(JsonNode check, String verdict) {
    return check
        .get("assumptions")
        .valueStream()
        .filter(each -> each.get("verdict").asString().equals(verdict))
        .map(each -> each.get("id").asString())
        .toList();
  }

  private BigQuery theirs() {
    return bigQuery.google().getOptions().toBuilder().setProjectId(project).build().getService();
  }

  private long billed() {
    return theirs()
        .listJobs()
        .streamAll()
        .map(
            job ->
                job.getStatistics() instanceof QueryStatistics query
                    ? query.getTotalBytesBilled()
                    : null)
        .filter(Objects::nonNull)
        .mapToLong(Long::longValue)
        .sum();
  }

  private ArmedFault inject(Fault fault) {
    return sandbox.faults().inject(fault.containing(project));
  }

  @Test
  void aCheckIsPricedFirstAndLeavesNothingBehind() {
    long price = api.get(route + "/price").expect(200).json().get("estimatedBytes").asLong();
    assertThat(latest().get("state").asString()).isEqualTo("NOT_RUN");
    assertThat(account.tokensAskedFor()).isZero();
    Page page = browser.open("/destinations/" + project + "/settings");
    page.getByText("Open the assumptions").click();
    page.getByLabel("Cap, in MiB").fill("lots");
    page.getByText("Check the assumptions").click();
    page.locator("#maximumBytesBilled-notes", new Page.LocatorOptions().setHasText("whole number"))
        .waitFor();
    page.getByLabel("Cap, in MiB").fill("");

    JsonNode check;
    try (ArmedFault ignored =
        inject(Fault.of(FaultKind.NO_PRUNING).table("ranges_prune_int64").job("MERGE"))) {
      page.getByText("Check the assumptions").click();
      page.getByText("Checking…").waitFor();
      check = ended();
    }

    assertThat(check.get("state").asString()).as(check.toString()).isEqualTo("DONE");
    assertThat(ids(check, "FAILS")).as(check.toString()).containsExactly("ranges_prune_int64");
    assertThat(ids(check, "INCONCLUSIVE"))
        .as(check.toString())
        .containsExactly("dml_burst_is_retried");
    assertThat(ids(check, "NOT_CHECKED")).isEmpty();
    assertThat(check.get("maximumBytesBilled").asLong()).isEqualTo(price);
    assertThat(check.get("bytesBilled").asLong()).isEqualTo(billed()).isBetween(1L, price);
    assertThat(theirs().listDatasets().iterateAll()).isEmpty();
    page.getByText("A report to share").waitFor();
    assertThat(page.locator("#check").innerText()).contains("1 failed", "read the whole table");
    browser.screenshot("assumptions");

    saveDestination(uniqueName());
    assertThat(latest().get("state").asString()).isEqualTo("NOT_RUN");
  }

  @ParameterizedTest
  @CsvSource({
    "wide_batch_gains, NO_PRUNING, MERGE, 0, FAILS",
    "dry_run_bounds_merge, NO_PRUNING, MERGE, 0, FAILS",
    "merge_counts_unchanged_rows, UNCOUNTED_UNCHANGED_ROWS, MERGE, 0, FAILS",
    "merge_counts_rows, DROPPED_WRITES, MERGE, 0, FAILS",
    "table_shows_writes, LAGGING_METADATA, , 0, FAILS",
    "partitions_show_writes, LAGGING_METADATA, , 0, FAILS",
    "job_partition_limit, JOB_INVALID, INSERT, 0, FAILS",
    "job_partition_limit, JOB_BACKEND_ERROR, INSERT, 0, INCONCLUSIVE",
    "range_meets_required_filter, JOB_INVALID, MERGE, 1, INCONCLUSIVE",
    "dml_burst_is_retried, TOO_MANY_DML, UPDATE, 20, HOLDS",
    "dml_burst_is_retried, JOB_INVALID, UPDATE, 20, FAILS",
    "merge_counts_rows, UNAVAILABLE_AFTER, MERGE, 0, HOLDS"
  })
  void theVerdictFollowsWhatBigQueryDoes(
      String id, FaultKind kind, String job, int after, String verdict) {
    Fault fault = Fault.of(kind).table(id).after(after);
    try (ArmedFault armed = inject(job == null ? fault.always() : fault.job(job))) {
      JsonNode check = check("{'only': ['" + id + "']}");

      assertThat(armed.fired()).isPositive();
      assertThat(ids(check, verdict)).as(check.toString()).containsExactly(id);
      assertThat(check.get("bytesBilled").asLong()).isEqualTo(billed());
    }
  }

  @Test
  void theLiveViewIsJudgedByWhatAQueryOfItReads() {
    String request = "{'only': ['live_view_prunes']}";
    JsonNode pruned = check(request);
    assertThat(ids(pruned, "HOLDS")).as(pruned.toString()).containsExactly("live_view_prunes");

    try (ArmedFault ignored =
        inject(Fault.of(FaultKind.NO_PRUNING).table("live_view_prunes_view"))) {
      JsonNode unpruned = check(request);
      assertThat(ids(unpruned, "FAILS"))
          .as(unpruned.toString())
          .containsExactly("live_view_prunes");
    }
  }

  @Test
  void theReportHasNoneOfTheNamesInBigQuerysMessages() {
    JsonNode check;
    try (ArmedFault ignored = inject(Fault.of(FaultKind.SERIALIZATION_CONFLICT).job("MERGE"))) {
      check = check("{'only': ['merge_counts_rows']}");
    }

    assertThat(check.toString()).contains(project, "lopper_check_");
    assertThat(api.get(route + "/report").expect(200).text())
        .contains("| INCONCLUSIVE | failed with invalidQuery")
        .doesNotContain(project, "lopper_check_", "@");
  }

  @Test
  void whatDoesNotFitUnderTheCapIsNotRun() {
    JsonNode check =
        check(
            "{'maximumBytesBilled': %d, 'only': ['merge_counts_rows', 'dml_burst_is_retried']}"
                .formatted(50 * MIB));

    assertThat(ids(check, "HOLDS")).containsExactly("merge_counts_rows");
    assertThat(check.toString()).contains("the cap leaves too little");
    assertThat(billed()).isBetween(1L, 50 * MIB);
    assertThat(api.post(route, "{\"maximumBytesBilled\": -1}").expect(422).text())
        .contains("10 MiB");
    assertThat(api.post(route, "{\"only\": [\"gravity\"]}").expect(422).text())
        .contains("merge_counts_rows");
  }

  @Test
  void aMissingPermissionIsNamedAndNoVerdictIsGiven() {
    try (ArmedFault ignored = inject(Fault.of(FaultKind.JOB_ACCESS_DENIED).job("MERGE"))) {
      JsonNode check = check("{'only': ['merge_counts_rows', 'table_shows_writes']}");

      assertThat(check.get("state").asString()).isEqualTo("FAILED");
      assertThat(check.get("error").asString()).contains("Access Denied");
      assertThat(ids(check, "NOT_CHECKED")).hasSize(check.get("assumptions").size());
    }
    assertThat(theirs().listDatasets().iterateAll()).isEmpty();
  }

  @Test
  void aDatasetThatCouldNotBeDeletedIsNamedAndDeletedLater() {
    try (ArmedFault ignored = inject(Fault.of(FaultKind.RATE_LIMITED).call("datasets.delete"))) {
      assertThat(check("{'only': ['merge_counts_rows']}").get("datasetLeft").asString())
          .startsWith("lopper_check_");
    }

    jdbc.sql("UPDATE assumption_check SET due_at = started_at WHERE destination = ?")
        .param(project)
        .update();

    assertThat(
            await()
                .until(this::latest, check -> !check.hasNonNull("datasetLeft"))
                .get("state")
                .asString())
        .isEqualTo("DONE");
    assertThat(theirs().listDatasets().iterateAll()).isEmpty();
  }

  @Test
  void aCheckThatADeadReplicaLeftIsCleanedUpAndNotRunAgain() {
    theirs().create(DatasetInfo.of("lopper_check_left"));
    jdbc.sql(
            """
    INSERT INTO assumption_check (destination, project, location, dataset, state, chosen,
      maximum_bytes_billed, started_at)
    VALUES (:name, :name, 'US', 'lopper_check_left', 'RUNNING', '{merge_counts_rows}', 1e9, now())
    """)
        .param("name", project)
        .update();
    api.post(route).expect(409);

    jdbc.sql("UPDATE assumption_check SET due_at = started_at WHERE destination = ?")
        .param(project)
        .update();

    assertThat(ended().get("error").asString()).contains("was stopped");
    assertThat(theirs().listJobs().iterateAll()).isEmpty();
    assertThat(theirs().listDatasets().iterateAll()).isEmpty();
  }
}
