package dev.lopper.merge;

import static dev.lopper.testing.TaskRuns.awaitTaskRuns;
import static dev.lopper.testing.TestTable.kinds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lopper.run.DispatchSignal;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.table.Hold;
import dev.lopper.table.HoldCause;
import dev.lopper.table.Holds;
import dev.lopper.table.Tables;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

/** A job that keeps failing holds its table. An outage or a rate limit never does. */
@Slow
class RepeatedFailuresIT extends MergeTesting {
  private static final String DAY = "2026-03-01";
  private static final int MORE_THAN_A_HOLD_TAKES = 12;

  @Autowired private Holds holds;
  @Autowired private Tables tables;
  @Autowired private JdbcClient jdbc;
  @Autowired private DispatchSignal signal;
  private TestTable table;

  @BeforeEach
  void addTable() {
    table = table().save();
  }

  @ParameterizedTest
  @CsvSource({"JOB_INTERNAL_ERROR, internal error", "SERIALIZATION_CONFLICT, concurrent update"})
  void aMergeThatKeepsFailingHoldsTheTableAndKeepsItsChanges(FaultKind kind, String error) {
    try (ArmedFault fault = inject(table, Fault.of(kind).job("MERGE").always())) {
      table.push(insert(1, DAY, "new")).ask("flush");
      skipWaitsUntil(() -> !causes().isEmpty() || fault.fired() > MORE_THAN_A_HOLD_TAKES);

      assertThat(causes()).containsExactly(HoldCause.REPEATED_FAILURE);
      assertThat(table.held()).contains("MERGE job failed 10 times", error);
      assertThat(table.status().get("pendingChanges").asInt()).isOne();
    }
    table.ask("resume").drained();
    assertThat(table.rows("status")).containsExactly("new");
  }

  @Test
  void aFlushThatKeepsStartingAgainHoldsTheTable() {
    table.push(insert(1, DAY, "new"));
    for (int starts = 0; causes().isEmpty() && starts < MORE_THAN_A_HOLD_TAKES; starts++) {
      try (ArmedFault stall = inject(table, Fault.of(FaultKind.STALL_BEFORE).job("MERGE"))) {
        table.ask("flush");
        await().until(() -> stall.fired() == 1);
        bigQuery.tables(table.name).stream()
            .filter(name -> name.startsWith("_lopper_"))
            .forEach(name -> bigQuery.dropTable(table.name, name));
      }
      await().until(() -> table.merges().at("/0/state").asString().equals("FAILED"));
    }

    assertThat(causes()).containsExactly(HoldCause.REPEATED_FAILURE);
    table.ask("resume").drained();
    assertThat(table.rows("status")).containsExactly("new");
  }

  @ParameterizedTest
  @CsvSource({"UNAVAILABLE", "RATE_LIMITED", "JOB_RATE_LIMITED"})
  void aLongOutageOrRateLimitEndsByItself(FaultKind kind) {
    try (ArmedFault fault = inject(table, Fault.of(kind).job("MERGE").always())) {
      table.push(insert(1, DAY, "new")).ask("flush");
      skipWaitsUntil(() -> !causes().isEmpty() || fault.fired() > MORE_THAN_A_HOLD_TAKES);
    }
    assertEndsWithoutAHold();
  }

  @Test
  void anOutageInWhichEveryJobFailsEndsByItself() {
    Fault everyQuery = Fault.of(FaultKind.JOB_BACKEND_ERROR).job("QUERY").always();
    try (ArmedFault unused = sandbox.faults().inject(everyQuery)) {
      table.push(insert(1, DAY, "new")).ask("flush");
      skipWaitsUntil(
          () ->
              !causes().isEmpty() || table.merges().at("/0/jobs").size() > MORE_THAN_A_HOLD_TAKES);
    }
    assertEndsWithoutAHold();
    assertThat(kinds(table.drained())).endsWith("PROBE", "MERGE");
  }

  @Test
  void aRepairWhoseMergeKeepsFailingIsHeldUntilItIsRetried() {
    String repair;
    try (ArmedFault fault =
        inject(table, Fault.of(FaultKind.JOB_BACKEND_ERROR).job("MERGE").always())) {
      repair = startRepair();
      skipWaitsUntil(() -> !causes().isEmpty() || fault.fired() > MORE_THAN_A_HOLD_TAKES);

      assertThat(causes()).containsExactly(HoldCause.REPEATED_FAILURE);
      assertThat(api.get(repair).json().get("state").asString()).isEqualTo("HELD");
    }
    api.post(repair + "/retry").expect(202);
    assertThat(awaitEnd(repair).get("state").asString()).isEqualTo("DONE");
    assertThat(causes()).isEmpty();
    assertThat(table.rows("status")).containsExactly("newer");
  }

  @Test
  void aQueryThatBigQueryRefusesDuringAnOutageIsNoFailureOfTheJob() {
    String repair;
    try (ArmedFault fault =
        inject(table, Fault.of(FaultKind.UNAVAILABLE).job("SELECT").times(11))) {
      repair = startRepair();
      skipWaitsUntil(() -> !causes().isEmpty() || !table.status().hasNonNull("operation"));
      assertThat(fault.fired()).isEqualTo(11);
    }
    assertThat(awaitEnd(repair).get("state").asString()).isEqualTo("DONE");
  }

  @Test
  void aVerificationThatKeepsFailingGivesUpAndHoldsNoChanges() {
    try (ArmedFault unused =
        inject(table, Fault.of(FaultKind.JOB_BACKEND_ERROR).job("SELECT").always())) {
      String verification = operation(api.post(table.route() + "/verify").expect(202).json());
      skipWaitsUntil(() -> !causes().isEmpty() || !table.status().hasNonNull("operation"));
      assertThat(awaitEnd(verification).get("summary").asString()).contains("failed 10 times");
    }
    assertThat(causes()).isEmpty();
  }

  private void assertEndsWithoutAHold() {
    assertThat(causes()).isEmpty();
    assertThat(table.status().hasNonNull("lastError")).isTrue();
    skipWaitsUntil(() -> table.status().get("pendingChanges").asInt() == 0);
    assertThat(table.rows("status")).containsExactly("new");
  }

  private String startRepair() {
    bigQuery.execute(
        "INSERT INTO %s (id, created_at, status) VALUES (1, '2026-03-01', 'older'), (1, '2026-03-02', 'newer')"
            .formatted(table.target()));
    String rule = "{\"keep\": \"HIGHEST\", \"column\": \"created_at\"}";
    return operation(api.post(table.route() + "/repair", rule).expect(202).json());
  }

  private String operation(JsonNode started) {
    return table.route() + "/operations/" + started.get("id");
  }

  private JsonNode awaitEnd(String operation) {
    return awaitTaskRuns()
        .until(() -> api.get(operation).json(), o -> !o.get("state").asString().equals("RUNNING"));
  }

  private List<HoldCause> causes() {
    return holds.of(tables.get(table.name).id()).stream().map(Hold::cause).toList();
  }

  /** In place of the minutes that the waits between attempts add up to. */
  private void skipWaitsUntil(BooleanSupplier condition) {
    long id = tables.get(table.name).id();
    awaitTaskRuns()
        .until(
            () -> {
              jdbc.sql("UPDATE table_state SET retry_at = NULL WHERE table_id = ?")
                  .param(id)
                  .update();
              jdbc.sql("UPDATE operation SET due_at = now() WHERE table_id = ?").param(id).update();
              signal.send();
              return condition.getAsBoolean();
            });
  }
}
