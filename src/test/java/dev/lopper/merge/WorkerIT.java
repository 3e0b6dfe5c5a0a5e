package dev.lopper.merge;

import static dev.lopper.testing.TestTable.kinds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.cloud.bigquery.JobId;
import com.google.cloud.bigquery.JobStatistics.QueryStatistics;
import com.google.cloud.bigquery.TimePartitioning;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

/** When a table is flushed, and what happens when BigQuery fails or the target drifts. */
@Slow
class WorkerIT extends MergeTesting {
  private static final String DAY = "2025-01-05";
  private static final String COLUMNS =
      "id INT64, created_at TIMESTAMP, status STRING, note STRING";

  @Autowired JdbcClient jdbc;

  private void awaitNoStaging(TestTable table) {
    await().untilAsserted(() -> assertThat(bigQuery.tables(table.name)).containsExactly("orders"));
  }

  private String stagingOf(TestTable table) {
    return bigQuery.tables(table.name).stream()
        .filter(name -> name.startsWith("_lopper_"))
        .findFirst()
        .orElseThrow();
  }

  @Test
  void aTableIsFlushedOnItsIntervalAndAnIdleOneAddsNoHistory() {
    TestTable idle = table().with("'flushInterval': 'PT5S'").save().ask("flush");
    TestTable waiting = table().save().push(insert(1, DAY, "new"));
    TestTable busy = table().with("'flushInterval': 'PT5S'").save().push(insert(1, DAY, "new"));
    busy.drained();
    assertThat(busy.rows("id")).containsExactly("1");
    assertThat(idle.merges()).isEmpty();
    assertThat(waiting.merges()).isEmpty();
  }

  @Test
  void aLargeBacklogIsFlushedEarly() {
    TestTable table = table().save();
    table.push(
        Collections.nCopies(200_000, "{'op':'upsert','after':{'id':1}}").toArray(String[]::new));
    table.drained();
    assertThat(table.rows("id")).containsExactly("1");
  }

  @Test
  void aPausedTableAcceptsChangesAndMergesThemOnResuming() {
    TestTable table = table().save().ask("pause").push(insert(1, DAY, "new")).ask("flush");
    table().save().merge(insert(1, DAY, "a later turn"));
    assertThat(table.status().get("state").asString()).isEqualTo("PAUSED");
    assertThat(table.merges()).isEmpty();
    api.delete(table.route()).expect(409);
    table.ask("resume").drained();
    api.delete(table.route()).expect(204);
    assertThat(table.rows("id")).containsExactly("1");
  }

  @Test
  void theHistoryShowsEachJobsOwnStatisticsNewestFirstInPages() {
    TestTable table = table().save();
    table.merge(insert(1, DAY, "new"), insert(2, DAY, "new"));
    JsonNode merge = table.merge(update(1, DAY, "paid"), delete(2), insert(3, DAY, "new"));
    JsonNode job = merge.get("jobs").get(1);
    QueryStatistics own =
        bigQuery.google().getJob(JobId.of(job.get("jobId").asString())).getStatistics();
    assertThat(merge.get("bytesProcessed").asLong())
        .isEqualTo(own.getTotalBytesProcessed())
        .isPositive();
    assertThat(merge.get("bytesBilled").asLong())
        .isEqualTo(own.getTotalBytesBilled())
        .isEqualTo(20L << 20);
    assertThat(merge.get("slotMillis").asLong()).isGreaterThanOrEqualTo(own.getTotalSlotMs());
    assertThat(merge.get("inserted") + "," + merge.get("updated") + "," + merge.get("deleted"))
        .isEqualTo("1,1,1");
    assertThat(merge.get("modelled").asBoolean()).isTrue();

    JsonNode first = api.get(table.route() + "/merges?limit=1").json();
    JsonNode second =
        api.get(table.route() + "/merges?limit=1&cursor=" + first.get("next").asString()).json();
    assertThat(second.get("items").get(0).get("inserted").asInt()).isEqualTo(2);
    assertThat(second.get("next").isNull()).isTrue();
    awaitNoStaging(table);
  }

  @ParameterizedTest
  @CsvSource({
    "UNAVAILABLE, MERGE, LOAD MERGE",
    "UNAVAILABLE_AFTER, MERGE, LOAD MERGE",
    "LOST_REPLY, MERGE, LOAD MERGE",
    "GARBLED_ERROR, MERGE, LOAD MERGE",
    "RATE_LIMITED, MERGE, LOAD MERGE",
    "JOB_BACKEND_ERROR, MERGE, LOAD MERGE MERGE",
    "JOB_RATE_LIMITED, MERGE, LOAD MERGE MERGE",
    "SERIALIZATION_CONFLICT, MERGE, LOAD MERGE MERGE",
    "TOO_MANY_DML, MERGE, LOAD MERGE MERGE",
    "UNAVAILABLE, LOAD, LOAD MERGE",
    "LOST_REPLY, LOAD, LOAD MERGE",
    "RATE_LIMITED, LOAD, LOAD MERGE",
    "JOB_INTERNAL_ERROR, LOAD, LOAD LOAD MERGE"
  })
  void aTemporaryErrorIsRetriedWithANewIdOnlyIfTheJobWasSeenToFail(
      FaultKind kind, String job, String jobs) {
    TestTable table = table().save();
    try (ArmedFault fault = inject(table, Fault.of(kind).job(job))) {
      assertThat(kinds(table.merge(insert(1, DAY, "new")))).containsExactly(jobs.split(" ", -1));
      assertThat(fault.fired()).isEqualTo(1);
    }
    assertThat(table.rows("id")).containsExactly("1");
    assertThat(table.merges()).hasSize(1);
    assertThat(table.status().get("lastError").isNull()).isTrue();
    assertThat(table.alerts()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "QUOTA_EXCEEDED, LOAD, quota, 10",
    "STREAMING_BUFFER, MERGE, Stop the tool that streams, 2"
  })
  void aQuotaOrAStreamingBufferIsExplainedAndWaitedOutForMinutes(
      FaultKind kind, String job, String advice, int minutes) {
    TestTable table = table().save();
    Instant beforeTheFailure = Instant.now();
    try (ArmedFault fault = inject(table, Fault.of(kind).job(job))) {
      JsonNode status =
          table
              .push(insert(1, DAY, "new"))
              .ask("flush")
              .awaitStatus(s -> !s.get("lastError").isNull());
      assertThat(status.get("lastError").asString()).contains(advice);
      assertThat(status.get("state").asString()).isEqualTo("RUNNING");
      assertThat(fault.fired()).isEqualTo(1);
    }
    Instant retryAt =
        jdbc.sql(
                "SELECT retry_at FROM table_state JOIN replicated_table ON id = table_id WHERE name = ?")
            .param(table.name)
            .query(Instant.class)
            .single();
    assertThat(retryAt).isAfter(beforeTheFailure.plus(Duration.ofMinutes(minutes)));
    table.ask("flush").drained();
    assertThat(table.rows("id")).containsExactly("1");
  }

  @Test
  void aPermanentErrorHoldsThatTableAloneKeepsItsChangesAndSaysHowToFixIt() {
    TestTable table = table().save();
    try (ArmedFault fault =
        inject(table, Fault.of(FaultKind.ACCESS_DENIED).job("MERGE").always())) {
      assertThat(table.push(insert(1, DAY, "new")).ask("flush").held())
          .contains("Access Denied", "roles/bigquery.dataEditor");
      assertThat(fault.fired()).isPositive();
      assertThat(table().save().merge(insert(1, DAY, "other")).get("state").asString())
          .isEqualTo("DONE");
      assertThat(table.push(insert(2, DAY, "new")).status().get("pendingChanges").asInt())
          .isEqualTo(2);
      assertThat(table.merges().get(0).get("state").asString()).isEqualTo("FAILED");
    }
    table.ask("resume").drained();
    assertThat(table.rows("id")).containsExactly("1", "2");
    awaitNoStaging(table);
  }

  @Test
  void maximumBytesBilledHoldsTheTableAndLosesNothing() {
    TestTable table = table().with("'maximumBytesBilled': 1000").save();
    assertThat(table.push(upsert(1, DAY, "new")).ask("flush").held())
        .contains("maximumBytesBilled");
    table.with("'maximumBytesBilled': null").save().awaitStatus(s -> s.get("holds").isEmpty());
    assertThat(table.rows("id")).containsExactly("1");
  }

  @Test
  void aStalledTableKeepsNoOtherWaiting() {
    TestTable stalled = table().save();
    try (ArmedFault fault = inject(stalled, Fault.of(FaultKind.STALL_BEFORE).job("MERGE"))) {
      stalled.push(insert(1, DAY, "new")).ask("flush");
      await().until(() -> fault.fired() == 1);
      assertThat(bigQuery.google().getTable(stalled.name, stagingOf(stalled)).getExpirationTime())
          .isNotNull();
      table().save().merge(insert(1, DAY, "other"));
      assertThat(stalled.merges().get(0).get("state").asString()).isEqualTo("RUNNING");
    }
    assertThat(kinds(stalled.drained())).containsExactly("LOAD", "MERGE");
  }

  @ParameterizedTest
  @CsvSource({"true", "false"})
  void aStagingTableThatVanishesOrLosesRowsIsStagedAgainAndNeverTakenForSuccess(boolean dropped) {
    TestTable table = table().save();
    table.merge(insert(1, DAY, "new"));
    try (ArmedFault fault = inject(table, Fault.of(FaultKind.STALL_BEFORE).job("MERGE"))) {
      table.push(delete(1), insert(2, DAY, "new"), insert(3, DAY, "new")).ask("flush");
      await().until(() -> fault.fired() == 1);
      if (dropped) {
        bigQuery.dropTable(table.name, stagingOf(table));
      } else {
        bigQuery.execute("DELETE FROM " + table.name + "." + stagingOf(table) + " WHERE id < 3");
      }
    }
    table.drained();
    assertThat(table.rows("id")).containsExactly("2", "3");
    assertThat(table.merges().get(1).get("state").asString()).isEqualTo("FAILED");
    assertThat(table.alerts()).isEmpty();
    awaitNoStaging(table);
  }

  @Test
  void aDroppedTargetHoldsTheTableUntilItsSettingsAreSavedAgain() {
    TestTable table = table().save().push(insert(1, DAY, "new"));
    bigQuery.dropTable(table.name, "orders");
    assertThat(table.ask("flush").held()).contains("no longer exists");
    assertThat(table.merges().get(0).get("jobs")).isEmpty();
    table.save().drained();
    assertThat(table.rows("id")).containsExactly("1");
    assertThat(table.alerts()).containsExactly("TARGET_RECREATED");
  }

  @Test
  void aTargetRecreatedOnAnotherColumnOrUnpartitionedHoldsTheTableBeforeAnyMerge() {
    TestTable table = table().save().push(insert(1, DAY, "new"));
    bigQuery.dropTable(table.name, "orders");
    bigQuery.createTable(
        table.name, "orders", COLUMNS + ", paid_on DATE", "paid_on", TimePartitioning.Type.DAY);
    assertThat(table.ask("flush").held())
        .contains("DAILY on paid_on", "predicate is on created_at");

    bigQuery.dropTable(table.name, "orders");
    bigQuery.createTable(table.name, "orders", COLUMNS);
    assertThat(table.ask("resume").held()).contains("unpartitioned");
    assertThat(bigQuery.queryJobs(table.name)).isEmpty();
    JsonNode merge = table.with("'mergePredicate': {'enabled': false}").save().drained();
    assertThat(merge.get("reason").asString()).isEqualTo("The table is not partitioned.");
  }

  @Test
  void aTargetRecreatedWithAnotherUnitIsFollowedEvenInMidFlush() {
    TestTable table = table().save();
    try (ArmedFault fault = inject(table, Fault.of(FaultKind.QUOTA_EXCEEDED).job("MERGE"))) {
      table.push(insert(1, DAY, "new")).ask("flush").awaitStatus(s -> !s.get("lastError").isNull());
      assertThat(fault.fired()).isEqualTo(1);
    }
    bigQuery.dropTable(table.name, "orders");
    bigQuery.createTable(table.name, "orders", COLUMNS, "created_at", TimePartitioning.Type.MONTH);
    JsonNode merge = table.ask("flush").drained();
    assertThat(sql(merge, 1)).contains("'2025-01-01 00:00:00+00'", "'2025-02-01 00:00:00+00'");
    assertThat(table.merges().get(1).get("inserted").asInt()).isZero();
    assertThat(table.alerts())
        .containsExactlyInAnyOrder("TARGET_RECREATED", "PARTITIONING_CHANGED");
    assertThat(table.rows("id")).containsExactly("1");
  }

  @Test
  void aDroppedColumnHoldsTheTableAndKeepsItsChanges() {
    TestTable table = table().save().push(insert(1, DAY, "new"));
    bigQuery.dropTable(table.name, "orders");
    bigQuery.createTable(
        table.name,
        "orders",
        "id INT64, created_at TIMESTAMP",
        "created_at",
        TimePartitioning.Type.DAY);
    assertThat(table.ask("flush").held()).contains("[status]", "excludedColumns");
    table.with("'confirm': ['add-column:status', 'add-column:note']").save().drained();
    assertThat(table.rows("id, status")).containsExactly("1|new");
  }
}
