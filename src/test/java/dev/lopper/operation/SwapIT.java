package dev.lopper.operation;

import static dev.lopper.operation.TableOperations.summary;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.cloud.bigquery.DatasetInfo;
import com.google.cloud.bigquery.TimePartitioning;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.Slow;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What can stop or interrupt the two renames that end a repartition. */
@Slow
class SwapIT extends RepartitionedIT {
  @ParameterizedTest
  @ValueSource(strings = {"id = 5", "status = 'D'", "doc = JSON 'null'"})
  void aRowThatSomethingElseWritesMeanwhileStopsTheSwap(String assignment) {
    table.columns(
        "id INT64",
        "created_at TIMESTAMP",
        "status STRING",
        "doc JSON",
        "tags STRING REPEATED",
        "place GEOGRAPHY");
    fill();
    try (ArmedFault stall = inject(Fault.of(FaultKind.STALL_BEFORE).containing("balance"))) {
      long id = operations.start("repartition", MONTHLY);
      await().until(() -> stall.fired() > 0);
      bigQuery.execute("UPDATE " + table.target() + " SET " + assignment + " WHERE id = 4");
      stall.release();

      assertThat(summary(operations.awaitState(id, "FAILED"))).contains("does not match");
    }
    assertThat(bigQuery.tables(table.name)).containsExactly("orders");
    assertThat(definition().getTimePartitioning().getType()).isEqualTo(TimePartitioning.Type.DAY);
  }

  @Test
  void aTableThatMayNotBeRenamedGoesOnAsItWas() {
    fill();
    try (ArmedFault refusal = inject(Fault.of(FaultKind.JOB_INVALID).containing("RENAME"))) {
      JsonNode failed = operations.awaitState(operations.start("repartition", MONTHLY), "FAILED");

      assertThat(refusal.fired()).isOne();
      assertThat(summary(failed)).contains("is unchanged");
    }
    assertThat(bigQuery.tables(table.name)).containsExactly("orders");
  }

  @Test
  void aSwapThatStopsHalfWayHoldsTheTableUntilItCanFinish() {
    fill();
    long id;
    try (ArmedFault refusal =
        inject(Fault.of(FaultKind.JOB_INVALID).containing("RENAME").after(1))) {
      id = operations.start("repartition", MONTHLY);
      assertThat(table.held()).contains("_old_", "_new_");
      assertThat(refusal.fired()).isOne();
    }
    operations.ask(id, "cancel", 409);
    api.delete(table.route()).expect(409);
    assertThat(table.put().expect(409).text()).contains("table swap is in progress");
    assertThat(bigQuery.tables(table.name)).doesNotContain("orders");

    table.ask("resume");

    operations.awaitState(id, "DONE");
    assertThat(table.rows("id, status")).isEqualTo(ROWS);
  }

  @Test
  void anOutageAfterARenameThatWasReportedAsFailedDoesNotCostTheCopy() {
    fill();
    try (ArmedFault stall = inject(Fault.of(FaultKind.STALL_BEFORE).containing("RENAME"))) {
      long id = operations.start("repartition", MONTHLY);
      await().until(() -> stall.fired() > 0);
      operations.jobs(operations.awaitThat(id, any -> true)).findValuesAsString("sql").stream()
          .filter(sql -> sql.contains("RENAME"))
          .forEach(bigQuery::execute);
      try (ArmedFault outage = inject(Fault.of(FaultKind.UNAVAILABLE).call("tables.get"))) {
        stall.release();

        operations.awaitState(id, "DONE");
        assertThat(outage.fired()).isOne();
      }
    }
    assertThat(table.rows("id, status")).isEqualTo(ROWS);
  }

  @Test
  void aTableWithAKeyConstraintIsRefusedBeforeAnythingIsBilled() {
    bigQuery.createDataset(table.name);
    bigQuery.execute(
        "CREATE TABLE %s (id INT64, created_at TIMESTAMP, PRIMARY KEY (id) NOT ENFORCED)"
            .formatted(table.target()));
    table.with("'mergePredicate': {}").save();

    for (String route : List.of("/repartition/plan", "/repartition")) {
      assertThat(api.post(table.route() + route, "{\"column\": \"created_at\"}").expect(409).text())
          .contains("PRIMARY KEY");
    }
    assertThat(operations.all()).isEmpty();
  }

  @Test
  void aDefaultExpiryThatTheDatasetGetsMeanwhileStopsTheSwap() {
    fill();
    try (ArmedFault stall = inject(Fault.of(FaultKind.STALL_AFTER).job("INSERT"))) {
      long id = operations.start("repartition", MONTHLY);
      await().until(() -> stall.fired() > 0);
      bigQuery
          .google()
          .update(DatasetInfo.newBuilder(table.name).setDefaultTableLifetime(3_600_000L).build());
      stall.release();

      assertThat(summary(operations.awaitState(id, "FAILED"))).contains("default table expiry");
    }
    assertThat(bigQuery.tables(table.name)).containsExactly("orders");
    assertThat(table.rows("id, status")).isEqualTo(ROWS);
  }
}
