package dev.lopper.operation;

import static dev.lopper.operation.SourceDatabase.copiedRows;
import static dev.lopper.operation.TableOperations.summary;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.awaitility.Awaitility.await;

import com.google.cloud.bigquery.TimePartitioning;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.source.CopyRequests;
import dev.lopper.table.AlertKind;
import dev.lopper.table.Alerts;
import dev.lopper.table.SuspensionCause;
import dev.lopper.table.Suspensions;
import dev.lopper.table.Tables;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import tools.jackson.databind.JsonNode;

@Slow
class BackfillIT extends SourcedIT {
  private static final String ANYWHERE = " AND (created_at IS NULL OR created_at IS NOT NULL)";
  private static final String DELETING = "{'targetOnlyRows': 'DELETE'}";

  @Autowired private Suspensions suspensions;
  @Autowired private Alerts alerts;
  @Autowired private Tables tables;
  @Autowired private CopyRequests copies;

  @Test
  void aNewTableIsCopiedByOneLoadAndOneStatementThatBillsItsSizeOnce() {
    JsonNode done = replicate(source.orders(2000, 30));

    assertThat(copiedRows(table)).isEqualTo(source.rows(table));
    assertThat(operations.jobKinds(done)).containsExactly("LOAD", "INSERT");
    assertThat(done.get("bytesProcessed").asLong())
        .isCloseTo(
            bigQuery.google().getTable(table.name, "orders").getNumBytes(), withinPercentage(1));
    assertThat(bigQuery.tables(table.name)).containsExactly("orders");
    assertThat(table.status().get("state").asString()).isEqualTo("RUNNING");
    assertThat(table.save().merges()).isEmpty();
    assertThat(operations.all()).hasSize(1);
  }

  @Test
  void aSecondBackfillRepairsRowsRemovesAbsentKeysAndKeepsALiveUpdate() {
    replicate(source.orders(20, 5).with("'requirePartitionFilter': true"));
    atTarget("ALTER TABLE $T ADD COLUMN added_by_hand STRING");
    atTarget("UPDATE $T SET status = 'damaged', added_by_hand = 'kept' WHERE id = 12" + ANYWHERE);
    atTarget("UPDATE $T SET created_at = NULL WHERE id = 3" + ANYWHERE);
    atTarget("DELETE FROM $T WHERE id = 4" + ANYWHERE);
    atTarget("INSERT INTO $T (id, created_at) VALUES (99, '2020-01-01'), (5, '2020-01-01')");
    suspensions.suspend(tables.get(table.name).id(), SuspensionCause.TRUNCATE_IGNORED, "Ignored.");
    assertThat(api.get(table.route() + "/backfill/price").expect(200).json().get("parts"))
        .hasSize(4);

    JsonNode done;
    try (ArmedFault stall = inject(Fault.of(FaultKind.STALL_AFTER).job("LOAD"), table)) {
      long id = operations.start("backfill", DELETING);
      await().until(() -> stall.fired() > 0);
      assertThat(operations.start("backfill", DELETING)).isEqualTo(id);
      atSource("UPDATE $T SET status = 'live', created_at = '2026-01-01Z' WHERE id = 13");
      stall.release();
      done = operations.awaitState(id, "DONE");
    }

    source.awaitEqual(table);
    assertThat(summary(done)).isEqualTo("Copied 20 rows: 1 inserted, 3 updated, 2 deleted.");
    assertThat(table.rows("id, added_by_hand")).contains("12|kept");
    assertThat(table.alerts()).isEmpty();
  }

  @Test
  void aGapThatOpensAgainWhileItRunsStillNeedsABackfill() {
    replicate(source.orders(2, 1));
    long tableId = tables.get(table.name).id();
    suspensions.suspend(tableId, SuspensionCause.NEEDS_BACKFILL, "Unpublished.");
    long id;
    try (ArmedFault stall = inject(Fault.of(FaultKind.STALL_AFTER).job("LOAD"), table)) {
      id = operations.start("backfill", "");
      await().until(() -> stall.fired() > 0);
      suspensions.suspend(tableId, SuspensionCause.NEEDS_BACKFILL, "Unpublished.");
    }

    operations.awaitState(id, "DONE");

    assertThat(table.alerts()).containsExactly("NEEDS_BACKFILL");
  }

  @Test
  void rejectedRowsThatAreFixedAtTheSourceAreNotQuarantined() {
    TestTable narrow = source.create("(id int PRIMARY KEY, price text)");
    source.run(narrow, "INSERT INTO $T SELECT n, 'five' FROM generate_series(1, 10001) n");
    long id =
        add(narrow.with("'mergePredicate': {}, 'columns': [{'name': 'price', 'type': 'INT64'}]"));
    operations.awaitState(id, "HELD");

    atSource("DELETE FROM $T WHERE id > 1");
    atSource("UPDATE $T SET price = '5'");
    table.ask("resume");

    JsonNode done = operations.awaitThat(id, each -> each.get("state").asString().equals("DONE"));
    assertThat(summary(done)).startsWith("Copied 1 row").doesNotContain("Quarantined");
  }

  @Test
  void changesPendingFromBeforeABackfillDoNotOverwriteItsRows() {
    replicate(source.orders(3, 3));
    table.ask("pause");
    atSource("INSERT INTO $T VALUES (7, '2025-01-05Z', 'new', '')");
    table.awaitStatus(status -> status.get("pendingChanges").asInt() == 1);

    operations.run("backfill", "{'targetOnlyRows': 'DELETE'}");

    assertThat(table.status().get("pendingChanges").asInt()).isZero();
    assertThat(table.status().get("state").asString()).isEqualTo("PAUSED");
    assertThat(copiedRows(table)).isEqualTo(source.rows(table));
  }

  @Test
  void withSoftDeletesAnAbsentKeyIsMarkedAndAPresentOneUnmarked() {
    replicate(source.orders(2, 1).with("'deletes': 'SOFT'"));
    atTarget("UPDATE $T SET _lopper_deleted_at = CURRENT_TIMESTAMP() WHERE id = 1");
    atTarget("INSERT INTO $T (id, status) VALUES (9, 'gone')");

    operations.run("backfill", "{'targetOnlyRows': 'DELETE'}");

    assertThat(table.rows("id, status, _lopper_deleted_at IS NOT NULL"))
        .containsExactly("1|new|false", "2|new|false", "9|gone|true");
  }

  @Test
  void aRowThatIsDeletedSoftlyBeforeItIsReadKeepsItsLargeValue() {
    TestTable orders = source.orders(2, 1).with("'deletes': 'SOFT'");
    source.run(
        orders,
        "UPDATE $T SET note = (SELECT string_agg(md5(n::text), '') FROM generate_series(1, 500) n)");
    replicate(orders);
    table.ask("pause");
    atSource("UPDATE $T SET status = 'last' WHERE id = 1");
    atSource("DELETE FROM $T WHERE id = 1");
    table.awaitStatus(status -> status.get("pendingChanges").asInt() == 2);

    operations.run("backfill", "");
    table.ask("resume").drained();

    assertThat(table.rows("id, status, LENGTH(note), _lopper_deleted_at IS NOT NULL"))
        .containsExactly("1|last|16000|true", "2|new|16000|false");
  }

  @Test
  void aColumnThatTheSourceLosesMeanwhileKeepsItsValuesInTheTarget() {
    replicate(source.orders(2, 1));
    long id;
    try (ArmedFault outage =
        inject(Fault.of(FaultKind.UNAVAILABLE).call("tables.insert").always(), table)) {
      id = operations.start("backfill", "");
      await().until(() -> outage.fired() > 0);
      atSource("ALTER TABLE $T DROP COLUMN status");
    }

    // The backfill or the watch on the catalog may notice first. Either starts it over.
    await()
        .until(
            () ->
                operations
                    .all()
                    .valueStream()
                    .filter(later -> later.get("id").asLong() > id)
                    .anyMatch(
                        later ->
                            later.get("kind").asString().equals("BACKFILL")
                                && later.get("state").asString().equals("DONE")));
    assertThat(summary(api.get(table.route() + "/operations/" + id).json()))
        .containsAnyOf("dropped or renamed", "migrated meanwhile");
    assertThat(table.rows("id, status")).containsExactly("1|new", "2|new");
  }

  @Test
  void aTargetCannotBeAdoptedWhileABackfillIsAboutToDeleteFromIt() {
    TestTable orders = source.orders(2, 1);
    try (ArmedFault stall = inject(Fault.of(FaultKind.STALL_AFTER).job("LOAD"), orders)) {
      long id = add(orders);
      await().until(() -> stall.fired() > 0);
      table.with(
          "'source': {'name': '%s', 'table': 'public.%s', 'backfill': false}"
              .formatted(source.name, table.name));

      assertThat(table.put().expect(409).text()).contains("Cancel it", "source.backfill");
      operations.ask(id, "cancel", 202);
      table.put().expect(200);
    }
  }

  @Test
  void aRowOnEachOf4300DaysTakesTwoStatementsAlsoWhenRowsHaveMovedBetweenThem() {
    JsonNode first = replicate(source.orders(4300, 4300).with("'requirePartitionFilter': true"));
    assertThat(operations.jobKinds(first)).containsExactly("LOAD", "COUNT", "INSERT", "INSERT");
    atTarget(
        "UPDATE $T SET created_at = TIMESTAMP_ADD(TIMESTAMP '2010-01-01', INTERVAL 4300 - id DAY)"
            + " WHERE id NOT BETWEEN 100 AND 4200"
            + ANYWHERE);
    atTarget("ALTER TABLE $T ADD COLUMN label STRING");
    atTarget("UPDATE $T SET label = 'kept' WHERE id IN (1, 4299)" + ANYWHERE);

    JsonNode second = operations.run("backfill", "");

    assertThat(operations.jobKinds(second)).filteredOn("MERGE"::equals).hasSize(2);
    assertThat(copiedRows(table)).isEqualTo(source.rows(table));
    assertThat(table.rows("id, label")).contains("1|kept", "4299|kept");
  }

  @Test
  void aRowThatDoesNotFitIsQuarantinedOnceAndTheOthersArrive() {
    TestTable narrow = source.create("(id int PRIMARY KEY, \"unit price\" text, doc jsonb)");
    source.run(narrow, "INSERT INTO $T VALUES (1, '5', 'null'), (2, 'five', NULL), (3, '', NULL)");
    source.run(narrow, "UPDATE $T SET \"unit price\" = NULL WHERE id = 3");
    replicate(
        narrow
            .with("'mergePredicate': {}")
            .with("'columns': [{'name': 'unit price', 'type': 'INT64'}]"));
    atTarget("UPDATE $T SET doc = NULL WHERE id = 1");

    JsonNode again = operations.run("backfill", "");

    assertThat(summary(again)).contains("1 updated", "Quarantined 1 row");
    assertThat(table.rows("id, `unit price`, doc IS NULL"))
        .containsExactly("1|5|false", "3|null|true");
    JsonNode quarantined = api.get(table.route() + "/quarantine").json().get("items");
    assertThat(quarantined).hasSize(1);
    assertThat(quarantined.toString()).contains("id 2", "five");
  }

  @Test
  void aGoodOlderRowStaysWhenTheSourcesNewValueDoesNotFit() {
    TestTable narrow = source.create("(id int PRIMARY KEY, price text)");
    source.run(narrow, "INSERT INTO $T VALUES (1, '5'), (2, '6'), (3, '7')");
    replicate(narrow.with("'mergePredicate': {}, 'columns': [{'name': 'price', 'type': 'INT64'}]"));
    alerts.raise(tables.get(table.name).id(), AlertKind.DIFFERS_FROM_SOURCE, "It differs.");
    table.ask("pause");
    atSource("UPDATE $T SET price = 'five' WHERE id = 1");
    atSource("DELETE FROM $T WHERE id = 3");

    JsonNode done = operations.run("backfill", "{'targetOnlyRows': 'DELETE'}");

    assertThat(summary(done)).contains("1 deleted", "Quarantined 1 row").doesNotContain("Kept");
    assertThat(table.rows("id, price")).containsExactly("1|5", "2|6");
    assertThat(table.alerts()).contains("DIFFERS_FROM_SOURCE");
  }

  @Test
  void aTargetPartitionedByIngestionTimeKeepsEachRowInItsPartition() {
    TestTable adopted = source.orders(2, 1).with("'mergePredicate': {}");
    bigQuery.createTable(adopted.name, "orders", "id INT64", null, TimePartitioning.Type.DAY);
    bigQuery.execute(
        "INSERT INTO " + adopted.target() + " (_PARTITIONTIME, id) VALUES ('2020-01-01', 1)");

    replicate(adopted);

    assertThat(table.rows("id, status, _PARTITIONTIME = '2020-01-01'"))
        .containsExactly("1|new|true", "2|new|false");
  }

  @Test
  void aTransactionThatWasOpenWhenItBeganIsWaitedFor() throws SQLException {
    TestTable orders = source.orders(20, 2);
    long id;
    try (Connection open = source.server.connect(source.name)) {
      open.setAutoCommit(false);
      open.createStatement()
          .execute("UPDATE " + orders.name + " SET status = 'late' WHERE id = 18");
      id = add(orders);
      operations.awaitThat(id, each -> each.get("doing").toString().contains("open transaction"));
      open.commit();
    }

    operations.awaitState(id, "DONE");

    assertThat(copiedRows(table)).isEqualTo(source.rows(table)).anyMatch(r -> r.contains("late"));
  }

  @Test
  void aStagingTableThatHasLostRowsIsLoadedAgainAndDeletesNothing() {
    replicate(source.orders(10, 2));
    long id;
    try (ArmedFault stall = inject(Fault.of(FaultKind.STALL_AFTER).job("LOAD"), table)) {
      id = operations.start("backfill", "");
      await().until(() -> stall.fired() > 0);
      String side =
          bigQuery.tables(table.name).stream()
              .filter(t -> t.contains("side"))
              .findAny()
              .orElseThrow();
      bigQuery.execute("DELETE FROM %s.%s WHERE id > 5".formatted(table.name, side));
    }

    assertThat(summary(operations.awaitState(id, "FAILED"))).contains("started over");
    assertThat(summary(operations.awaitState(operations.newest(), "DONE"))).contains("0 deleted");
  }

  @Test
  void aCancelledFirstCopyLeavesNoStagingTableAndAsksForAnother() {
    TestTable orders = source.orders(10, 2);
    try (ArmedFault stall = inject(Fault.of(FaultKind.STALL_AFTER).job("LOAD"), orders)) {
      long id = add(orders);
      await().until(() -> stall.fired() > 0);
      operations.ask(id, "cancel", 202);
      stall.release();
      operations.awaitState(id, "CANCELLED");
    }

    assertThat(bigQuery.tables(table.name)).containsExactly("orders");
    assertThat(copiedRows(table)).isEmpty();
    assertThat(table.alerts()).containsExactly("NEEDS_BACKFILL");
    operations.run("backfill", "");
    assertThat(table.alerts()).isEmpty();
  }

  @Test
  void historyThatTheSourceHasPurgedIsWarnedOfAndOnceAdoptedSurvivesAGap() {
    table = source.orders(2, 1).with("'mergePredicate': {}");
    operations = new TableOperations(api, table.route());
    bigQuery.createTable(table.name, "orders", "id INT64, status STRING");
    atTarget("INSERT INTO $T VALUES (1, 'stale'), (9, 'history')");
    assertThat(
            api.post(table.route() + "/validate", table.settings())
                .json()
                .get("warnings")
                .toString())
        .contains("source.backfill", "keys the source has are overwritten");
    table.with(
        "'source': {'name': '%s', 'table': '%s', 'backfill': false}"
            .formatted(source.name, table.name));
    assertThat(table.put().expect(201).text()).doesNotContain("source.backfill");

    copies.requestBackfill(tables.get(table.name), "Changes were missed.");
    operations.awaitState(operations.newest(), "DONE");

    assertThat(table.rows("id, status")).containsExactly("1|new", "2|new", "9|history");
    assertThat(table.alerts()).contains("DELETE_DISCARDED");
  }

  @Test
  void cancellingTheCopyToAnotherTargetAsksForAnotherThoughOneWasDoneBefore() {
    replicate(source.orders(2, 1));

    try (ArmedFault stall = inject(Fault.of(FaultKind.STALL_AFTER).job("LOAD"), table)) {
      long id = add(table.movedTo("elsewhere"));
      await().until(() -> stall.fired() > 0);
      operations.ask(id, "cancel", 202);
    }

    assertThat(table.alerts()).contains("NEEDS_BACKFILL");
  }
}
