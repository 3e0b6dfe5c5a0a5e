package dev.lopper.operation;

import static dev.lopper.operation.SourceDatabase.copiedRows;
import static dev.lopper.operation.TableOperations.summary;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** No operation reports rows as written that a job has dropped. */
@Slow
class FillAccountingIT extends SourcedIT {
  /** More than the sandbox's engine puts in one group of rows. */
  private static final int MANY = Integer.getInteger("backfill.rows", 130_000);

  private static final String YEARLY = "{'column': 'created_at', 'granularity': 'YEARLY'}";

  private static Fault dropping(String job, long keeping) {
    return Fault.of(FaultKind.DROPPED_WRITES).job(job).keeping(keeping);
  }

  private String heldFor(long id) {
    return operations.awaitState(id, "HELD").get("error").asString();
  }

  private JsonNode resumed(long id) {
    operations.ask(id, "retry", 202);
    return operations.awaitState(id, "DONE");
  }

  @Test
  void anIncompleteLoadDeletesNothingAndIsReadAgain() {
    replicate(source.orders(10, 2));

    try (ArmedFault fault = inject(dropping("LOAD", 4), table)) {
      long id = operations.start("backfill", "");
      assertThat(summary(operations.awaitState(id, "FAILED"))).contains("4 of the 10 rows");
    }

    assertThat(summary(operations.awaitState(operations.newest(), "DONE"))).contains("0 deleted");
    assertThat(copiedRows(table)).isEqualTo(source.rows(table));
  }

  @Test
  void anIncompleteInsertHoldsTheFirstCopyAndARetryWritesTheRest() {
    TestTable orders = source.orders(10, 2);
    long id;
    try (ArmedFault fault = inject(dropping("INSERT", 4), orders)) {
      id = add(orders);
      assertThat(heldFor(id)).contains("6 of the 10 rows");
    }

    assertThat(summary(resumed(id))).contains("10 inserted");
    assertThat(copiedRows(table)).isEqualTo(source.rows(table));
  }

  @Test
  void aMergeThatDropsUpdatesHoldsAndKeepsThePendingChanges() {
    replicate(source.orders(5, 2).with("'requirePartitionFilter': true"));
    table.ask("pause");
    atSource("UPDATE $T SET status = 'paid' WHERE id <= 3");
    table.awaitStatus(status -> status.get("pendingChanges").asInt() == 3);
    long id;
    try (ArmedFault fault = inject(dropping("MERGE", 0), table)) {
      id = operations.start("backfill", "");
      assertThat(heldFor(id)).contains("3 of the 5 rows");
    }
    assertThat(table.status().get("pendingChanges").asInt()).isEqualTo(3);

    assertThat(summary(resumed(id))).contains("3 updated");
    assertThat(copiedRows(table)).isEqualTo(source.rows(table));
  }

  @Test
  void aDeleteThatLeavesRowsHolds() {
    replicate(source.orders(2, 1));
    atTarget("INSERT INTO $T (id) VALUES (8), (9)");
    long id;
    try (ArmedFault fault = inject(dropping("DELETE", 1), table)) {
      id = operations.start("backfill", "{'targetOnlyRows': 'DELETE'}");
      assertThat(heldFor(id)).contains("1 of the 2 rows");
    }

    assertThat(summary(resumed(id))).contains("2 deleted");
    assertThat(table.rows("id")).containsExactly("1", "2");
  }

  @Test
  void aRepairWhoseMergeDropsWritesHoldsAndKeepsItsAlert() {
    replicate(source.orders(4, 2));
    atTarget("UPDATE $T SET id = 9 WHERE id = 1");
    operations.verify("{'partitions': ['all']}");
    long id;
    try (ArmedFault fault = inject(dropping("MERGE", 0), table)) {
      id = operations.start("repair", "{'targetOnlyRows': 'DELETE'}");
      assertThat(heldFor(id)).contains("2 of the 2 rows");
    }
    assertThat(table.alerts()).contains("DIFFERS_FROM_SOURCE");

    resumed(id);
    assertThat(copiedRows(table)).isEqualTo(source.rows(table));
  }

  @Test
  void aRepartitionWhoseCopyIsIncompleteSaysSoAndLeavesTheTable() {
    replicate(source.orders(10, 2));

    try (ArmedFault fault = inject(dropping("INSERT", 4), table)) {
      long id = operations.start("repartition", YEARLY);
      assertThat(summary(operations.awaitState(id, "FAILED"))).contains("4 of the table's 10 rows");
    }

    assertThat(bigQuery.tables(table.name)).containsExactly("orders");
    assertThat(copiedRows(table)).isEqualTo(source.rows(table));
  }

  @Test
  void aRowThatReachesTheOldTableAfterItWasVerifiedKeepsThatFromExpiring() {
    replicate(source.orders(10, 2));
    long id;
    try (ArmedFault stall =
        inject(Fault.of(FaultKind.STALL_BEFORE).containing("RENAME TO"), table)) {
      id = operations.start("repartition", YEARLY);
      await().until(() -> stall.fired() > 0);
      atTarget("INSERT INTO $T (id) VALUES (11)");
    }

    assertThat(heldFor(id)).contains("10 rows", "has 11");
    assertThat(bigQuery.tables(table.name))
        .hasSize(2)
        .allMatch(name -> bigQuery.google().getTable(table.name, name).getExpirationTime() == null);
    resumed(id);
  }

  @Test
  void manyRowsAllReachAFilledTable() {
    TestTable adopted = source.create("(id int PRIMARY KEY)").with("'mergePredicate': {}");
    source.run(adopted, "INSERT INTO $T SELECT generate_series(1, %d)".formatted(MANY));
    bigQuery.createTable(adopted.name, "orders", "id INT64");
    bigQuery.execute("INSERT INTO %s VALUES (1)".formatted(adopted.target()));

    replicate(adopted);

    assertThat(table.rows("COUNT(*), COUNT(DISTINCT id)")).containsExactly(MANY + "|" + MANY);
  }
}
