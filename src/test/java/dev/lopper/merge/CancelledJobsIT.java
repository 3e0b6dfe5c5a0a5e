package dev.lopper.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.cloud.bigquery.Job;
import com.google.cloud.bigquery.JobId;
import com.google.cloud.bigquery.JobInfo;
import com.google.cloud.bigquery.QueryJobConfiguration;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestServiceAccount;
import dev.lopper.testing.TestTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A job that is no longer wanted has ended before anything else writes to its target. */
@Slow
class CancelledJobsIT extends MergeTesting {
  private static final String DAY = "2026-03-01";

  @Autowired private JdbcClient jdbc;
  private final List<ArmedFault> faults = new ArrayList<>();
  @AutoClose private final TestServiceAccount account = new TestServiceAccount();
  private TestTable table;

  @BeforeEach
  void addTable() {
    table = table().save();
    table.merge(insert(1, DAY, "first"));
    await().until(() -> bigQuery.tables(table.name).size() == 1);
  }

  @AfterEach
  void releaseFaults() {
    faults.forEach(ArmedFault::release);
  }

  @Test
  void aForcedDeleteCancelsTheMergeAndDropsItsStagingTable() {
    stallMerge(() -> table.push(update(1, DAY, "old")).ask("flush"));
    String job = newestMergeJob().get("jobId").asString();

    api.delete(table.route() + "?force=true").expect(204);
    table.save().merge(update(1, DAY, "new"));

    assertCancelled(job);
    assertThat(table.rows("status")).containsExactly("new");
    await().untilAsserted(() -> assertThat(bigQuery.tables(table.name)).containsExactly("orders"));
  }

  @Test
  void aTableOfAnotherNameWaitsForAMergeThatSucceedsDespiteCancelling() {
    ArmedFault stall = stallMerge(() -> table.push(update(1, DAY, "old")).ask("flush"));
    String job = newestMergeJob().get("jobId").asString();
    denyCancellingAndDropping();

    api.delete(table.route() + "?force=true").expect(204);
    TestTable successor = successor().push(update(1, DAY, "new")).ask("flush");
    assertWaits(successor);
    stall.release();
    successor.drained();

    assertThat(bigQuery.google().getJob(job).getStatus().getError()).isNull();
    assertThat(table.rows("status")).containsExactly("new");
  }

  @Test
  void aCancelledRepairAndAPlainDeleteLeaveNothingThatWritesLater() {
    bigQuery.execute(
        "INSERT INTO %s (id, created_at, status) VALUES (1, '2026-03-02', 'old')"
            .formatted(table.target()));
    String rule = "{\"keep\": \"HIGHEST\", \"column\": \"created_at\"}";
    ArmedFault stall = stallMerge(() -> api.post(table.route() + "/repair", rule).expect(202));
    String repair = table.route() + "/operations/" + table.status().at("/operation/id");
    denyCancellingAndDropping();

    api.post(repair + "/cancel").expect(202);
    api.delete(table.route()).expect(204);
    TestTable successor = successor().push(update(1, "2026-03-02", "new")).ask("flush");
    assertWaits(successor);
    stall.release();
    successor.drained();

    assertThat(table.rows("status")).containsExactly("new");
  }

  @Test
  void cancellingAnOperationCancelsItsJob() {
    ArmedFault stall = arm(Fault.of(FaultKind.STALL_BEFORE).job("SELECT"));
    JsonNode started = api.post(table.route() + "/verify").expect(202).json();
    String operation = table.route() + "/operations/" + started.get("id");
    await().until(() -> stall.fired() == 1);

    api.post(operation + "/cancel").expect(202);
    table.merge(update(1, DAY, "new"));

    assertCancelled(api.get(operation + "/jobs").json().at("/items/0/jobId").asString());
  }

  @Test
  void aChangedTargetIsFreeForAnotherTableOnlyOnceTheMergeHasEnded() {
    ArmedFault stall = stallMerge(() -> table.push(upsert(1, DAY, "old")).ask("flush"));
    denyCancellingAndDropping();

    table
        .with(
            "'table': 'elsewhere', 'confirm': ['new-target:sandbox.%s.elsewhere']"
                .formatted(table.name))
        .save();
    await().until(() -> table.merges().at("/0/state").asString().equals("FAILED"));
    TestTable successor = successor().push(update(1, DAY, "new")).ask("flush");
    assertWaits(successor);
    stall.release();
    successor.drained();
    table.drained();

    assertThat(table.rows("status")).containsExactly("old");
    assertThat(bigQuery.lines("SELECT status FROM " + table.name + ".orders"))
        .containsExactly("new");
  }

  @Test
  void anOutdatedFlushCancelsItsMerge() {
    stallMerge(() -> table.push(update(1, DAY, "new")).ask("flush"));
    String job = newestMergeJob().get("jobId").asString();

    bigQuery.execute("ALTER TABLE " + table.target() + " ADD COLUMN extra STRING");
    await().until(() -> table.ask("flush").merges().size() == 3);
    table.drained();

    assertCancelled(job);
    assertThat(table.rows("status")).containsExactly("new");
  }

  @Test
  void aMergeWhoseSubmissionIsInDoubtCannotStartLater() {
    denyCancellingAndDropping();
    ArmedFault outage = arm(Fault.of(FaultKind.UNAVAILABLE).job("MERGE").always());
    table.push(update(1, DAY, "old")).ask("flush").awaitStatus(s -> s.hasNonNull("lastError"));
    JsonNode job = newestMergeJob();

    api.delete(table.route() + "?force=true").expect(204);
    outage.release();
    successor().merge(update(1, DAY, "new"));

    assertCannotStart(job);
    assertThat(table.rows("status")).containsExactly("new");
  }

  @Test
  void aMergeIsCancelledAlsoAfterItsDestinationIsDeleted() {
    String destination = useDestinationPaidBy("sandbox");
    stallMerge(() -> table.push(update(1, DAY, "old")).ask("flush"));
    String job = newestMergeJob().get("jobId").asString();
    ArmedFault outage = arm(Fault.of(FaultKind.UNAVAILABLE).call("jobs.cancel").always());

    api.delete(table.route() + "?force=true").expect(204);
    api.delete(destination).expect(204);
    outage.release();
    successor().merge(update(1, DAY, "new"));

    assertCancelled(job);
  }

  @Test
  void aMergeInDoubtCannotStartInTheProjectThatPaidBefore() {
    useDestinationPaidBy("sandbox");
    ArmedFault outage = arm(Fault.of(FaultKind.UNAVAILABLE).job("MERGE").always());
    table.push(update(1, DAY, "new")).ask("flush").awaitStatus(s -> s.hasNonNull("lastError"));
    JsonNode job = newestMergeJob();

    useDestinationPaidBy("payer");
    await().until(() -> table.ask("flush").merges().at("/0/jobs").size() > 2);
    outage.release();
    table.ask("flush").drained();

    assertCannotStart(job);
    assertThat(table.rows("status")).containsExactly("new");
  }

  /** Gives the destination's route. */
  private String useDestinationPaidBy(String project) {
    String route = "/api/v1/destinations/" + table.name;
    Map<String, Object> settings =
        Map.of(
            "project",
            "sandbox",
            "billingProject",
            project,
            "location",
            "US",
            "serviceAccountKey",
            account.key());
    api.put(route, JsonMapper.shared().writeValueAsString(settings));
    table.with("'destination': '" + table.name + "'").save();
    return route;
  }

  /** Sends the job's request, as if it had been on its way all this time. */
  private void assertCannotStart(JsonNode job) {
    JobInfo lateRequest =
        JobInfo.of(
            JobId.of(job.get("jobId").asString()),
            QueryJobConfiguration.of(job.get("sql").asString()));
    Job underThatId = bigQuery.google().create(lateRequest);
    assertThat(underThatId.getStatus().getError()).asString().contains("Lopper withdrew");
  }

  private ArmedFault arm(Fault fault) {
    ArmedFault armed = inject(table, fault);
    faults.add(armed);
    return armed;
  }

  private ArmedFault stallMerge(Runnable start) {
    ArmedFault stall = arm(Fault.of(FaultKind.STALL_BEFORE).job("MERGE"));
    start.run();
    await().until(() -> stall.fired() == 1);
    return stall;
  }

  /** So that a MERGE which Lopper no longer wants can still succeed. */
  private void denyCancellingAndDropping() {
    arm(Fault.of(FaultKind.ACCESS_DENIED).call("jobs.cancel").always());
    arm(Fault.of(FaultKind.ACCESS_DENIED).call("tables.delete").always());
  }

  private TestTable successor() {
    return table().with("'dataset': '" + table.name + "'").save();
  }

  private JsonNode newestMergeJob() {
    return table.merges().at("/0/jobs/1");
  }

  /** Its flush has had a turn, and has sent nothing. */
  private void assertWaits(TestTable waiting) {
    String postponed =
        "SELECT retry_at > (SELECT max(started_at) FROM run WHERE table_id = t.id) IS TRUE"
            + " FROM table_state JOIN replicated_table t ON id = table_id WHERE name = ?";
    await()
        .until(
            () ->
                !waiting.merges().at("/0/jobs").isEmpty()
                    || jdbc.sql(postponed).param(waiting.name).query(Boolean.class).single());
    assertThat(waiting.merges().at("/0/jobs")).isEmpty();
  }

  private void assertCancelled(String jobId) {
    assertThat(bigQuery.google().getJob(jobId).getStatus().getError())
        .as("The error of " + jobId)
        .isNotNull()
        .extracting(error -> error.getReason())
        .isEqualTo("stopped");
  }
}
