package dev.lopper.resilience;

import static dev.lopper.testing.TaskRuns.awaitTaskRuns;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.LopperProcess;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import tools.jackson.databind.JsonNode;

/**
 * Replicas that fail under load. After each test the targets must equal their models, and every
 * statement must have run once and in order.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Slow
class ReplicasIT {
  /** The chart's terminationGracePeriodSeconds. */
  private static final Duration GRACE = Duration.ofSeconds(60);

  private final Cluster cluster = new Cluster();
  private final List<Sender> senders =
      List.of(new Sender(cluster, "HARD"), new Sender(cluster, "SOFT"));
  private final TestTable table = senders.get(0).table;

  /** The tables come from a file that both replicas start with, while BigQuery is down. */
  @BeforeAll
  void startDuringAnOutage() throws IOException {
    StringBuilder yaml = new StringBuilder("tables:\n");
    for (Sender sender : senders) {
      sender.table.with("'flushInterval': '${INTERVAL}'");
      yaml.append("  %s: %s\n".formatted(sender.table.name, sender.table.settings()));
    }
    Path file = Files.writeString(cluster.folder.resolve("lopper.yaml"), yaml);
    cluster.sandbox.faults().inject(Fault.of(FaultKind.UNAVAILABLE).always());
    for (LopperProcess replica : cluster.replicas) {
      replica.with("LOPPER_CONFIG_FILE", file.toString()).with("INTERVAL", "PT7S").launch();
    }
    cluster.replicas.forEach(cluster::addToService);
    await().until(() -> cluster.replicas.stream().anyMatch(r -> r.log().contains("keeps trying")));
    cluster.sandbox.faults().clear();
    await().until(() -> cluster.api().get("/api/v1/tables").json().get("items").size() == 2);
  }

  @BeforeEach
  void startTraffic() {
    senders.forEach(Sender::start);
  }

  @AfterEach
  void nothingWasLostDuplicatedOrReordered() {
    cluster.sandbox.faults().clear();
    senders.forEach(Sender::stop);
    for (Sender sender : senders) {
      await().untilAsserted(() -> assertCaughtUp(sender.table));
      assertThat(sender.table.rows(sender.traffic.columns()))
          .containsExactlyElementsOf(sender.traffic.rows());
    }
    Writes writes = new Writes(cluster.bigQuery, Instant.EPOCH);
    senders.forEach(sender -> writes.assertOnceAndInOrder(cluster.api(), sender.table));
  }

  @AfterAll
  void stopEverything() {
    cluster.close();
  }

  private void assertCaughtUp(TestTable checked) {
    JsonNode status = cluster.api().get(checked.route() + "/status").expect(200).json();
    assertThat(status.get("pendingChanges").asLong()).as("%s", status).isZero();
    assertThat(status.hasNonNull("lastError")).as("%s", status).isFalse();
    assertThat(cluster.bigQuery.tables(checked.name)).containsExactly("orders");
  }

  /** Returns once the table's flush is waiting for a job of this type. */
  private ArmedFault stall(FaultKind kind, String job) {
    ArmedFault stall = cluster.sandbox.faults().inject(Fault.of(kind).dataset(table.name).job(job));
    await().until(() -> stall.fired() > 0);
    return stall;
  }

  /** The flush that was under way ends, and so does a later one. */
  private void awaitProgress() {
    List<Long> before = senders.stream().map(each -> cluster.flushesDone(each.table)).toList();
    for (int i = 0; i < senders.size(); i++) {
      TestTable each = senders.get(i).table;
      long wanted = before.get(i) + 2;
      awaitTaskRuns().until(() -> cluster.flushesDone(each) >= wanted);
    }
  }

  private void freeze(LopperProcess replica) {
    cluster.removeFromService(replica);
    replica.suspend();
  }

  private void unfreeze(LopperProcess replica) {
    replica.resume();
    cluster.addToService(replica);
    awaitProgress();
  }

  @Test
  void replicasThatStartTogetherApplyTheirFileOnce() {
    for (LopperProcess replica : cluster.replicas) {
      await().until(() -> replica.log().contains("The settings are as"));
    }
    JsonNode audit = cluster.api().get("/api/v1/audit?subjectKind=table").expect(200).json();
    assertThat(audit.findValuesAsString("action")).containsExactly("create", "create");
    assertThat(audit.findValuesAsString("flushInterval")).containsOnly("PT7S");
    awaitProgress();
  }

  @Test
  @Order(Integer.MAX_VALUE) // Last, since it leaves one replica.
  void aReplicaIsKilledAfterItsMergeTookEffectAndBeforeItSawTheResult() {
    ArmedFault merge = stall(FaultKind.STALL_AFTER, "MERGE");
    LopperProcess flusher = cluster.awaitFlusherOf(table);
    flusher.kill();
    cluster.removeFromService(flusher);
    merge.release();
    awaitProgress();
  }

  @Test
  void aReplicaFreezesBeforeItsMergeAndWakesAfterLaterOnes() {
    ArmedFault load = stall(FaultKind.STALL_AFTER, "LOAD");
    LopperProcess flusher = cluster.awaitFlusherOf(table);
    freeze(flusher);
    load.release();
    awaitProgress();
    unfreeze(flusher);
  }

  @Test
  void aReplicaFreezesInATransactionThatHoldsTheTablesLocks() throws SQLException {
    String recordingItsFlush = "query LIKE 'WITH gone AS%' AND ";
    ArmedFault merge = stall(FaultKind.STALL_AFTER, "MERGE");
    LopperProcess flusher = cluster.awaitFlusherOf(table);
    try (Connection blocker = cluster.postgres.connect(cluster.database);
        Statement statement = blocker.createStatement()) {
      blocker.setAutoCommit(false);
      statement.execute(
          "SELECT FROM segment JOIN replicated_table t ON t.id = table_id WHERE t.name = '%s' FOR UPDATE OF segment"
              .formatted(table.name));
      merge.release();
      await().until(() -> cluster.anySession(recordingItsFlush + "wait_event_type = 'Lock'"));
      freeze(flusher);
      blocker.rollback();
    }
    await().until(() -> cluster.anySession(recordingItsFlush + "state = 'idle in transaction'"));
    awaitProgress();
    unfreeze(flusher);
  }

  @Test
  void postgresRestartsWhileAMergeTakesEffect() {
    ArmedFault merge = stall(FaultKind.STALL_BEFORE, "MERGE");
    cluster.postgres.stop();
    merge.release();
    await().until(() -> cluster.bigQuery.queryJobs("MERGE").get(0).isDone());
    cluster.postgres.start();
    awaitProgress();
  }

  @Test
  @Order(Integer.MAX_VALUE - 1) // After the test that counts the tables that were created.
  void eachReplicaOfARollingRestartHandsOverWithinTheGracePeriodAndComesBack() {
    ArmedFault merge = stall(FaultKind.STALL_BEFORE, "MERGE");
    LopperProcess first = cluster.awaitFlusherOf(table);
    LopperProcess second =
        cluster.replicas.stream().filter(replica -> replica != first).findAny().orElseThrow();
    terminate(first);
    first.launch();
    // The job outlasts its replica, and the other one takes up the wait.
    long done = cluster.flushesDone(table);
    merge.release();
    await().until(() -> cluster.flushesDone(table) > done);

    // A deleted table's job is cancelled, although the replica that sent it has stopped.
    TestTable deleted = new TestTable(second.api(), cluster.bigQuery).save();
    Fault outage = Fault.of(FaultKind.UNAVAILABLE).dataset(deleted.name).call("jobs.cancel");
    ArmedFault cannotCancel = cluster.sandbox.faults().inject(outage.always());
    Fault slow = Fault.of(FaultKind.STALL_BEFORE).dataset(deleted.name).job("MERGE");
    ArmedFault abandoned = cluster.sandbox.faults().inject(slow);
    deleted.push("{'op': 'insert', 'after': {'id': 1, 'created_at': '2026-03-01T09:00:00Z'}}");
    await().until(deleted.ask("flush")::merges, merges -> abandoned.fired() > 0);
    String job = deleted.merges().at("/0/jobs/1/jobId").asString();
    second.api().delete(deleted.route() + "?force=true").expect(204);
    cluster.addToService(first);

    terminate(second);
    cannotCancel.release();
    cluster.addToService(second.launch());
    await().until(() -> cluster.bigQuery.google().getJob(job).isDone());
    awaitProgress();
  }

  private void terminate(LopperProcess replica) {
    assertThat(CompletableFuture.runAsync(replica::terminate)).succeedsWithin(GRACE);
    cluster.removeFromService(replica);
    assertThat(cluster.jdbc.sql("SELECT picked_by FROM scheduled_tasks").query(String.class).list())
        .as("Who holds a lease")
        .doesNotContain(replica.url());
  }
}
