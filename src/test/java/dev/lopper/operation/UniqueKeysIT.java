package dev.lopper.operation;

import static dev.lopper.testing.TestTable.kinds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lopper.merge.MergeTesting;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.test.util.ReflectionTestUtils;
import tools.jackson.databind.JsonNode;

/** Without a key index, merges rely on counts only while a table's keys are known to be unique. */
@Slow
class UniqueKeysIT extends MergeTesting {
  private static final String WINDOW = "firstWindowBytes";
  private static final String JAN = "2025-01-05";
  private static final String AUG = "2025-08-20";
  private static final String UNIQUE = "(1, '2025-01-05'), (2, '2025-08-20')";
  private static final String DOUBLED = UNIQUE + ", (2, '2025-08-20'), (2, '2025-03-03')";
  private static final Fault STALLED_CHECK =
      Fault.of(FaultKind.STALL_BEFORE).containing("_lopper_all_keys");

  @Autowired
  @Qualifier("flusher")
  private Object flusher;

  @Autowired private JdbcClient jdbc;
  private TestTable table;
  private TableOperations operations;

  @BeforeEach
  void describeTable() {
    table = table().withoutIndex();
    operations = new TableOperations(api, table.route());
    bigQuery.execute("CREATE SCHEMA " + table.name);
  }

  private void create(String rows) {
    bigQuery.execute(
        "CREATE OR REPLACE TABLE %s (id INT64, created_at TIMESTAMP, status STRING, note STRING) PARTITION BY DATE(created_at)"
            .formatted(table.target()));
    bigQuery.execute("INSERT INTO %s (id, created_at) VALUES %s".formatted(table.target(), rows));
  }

  private ArmedFault adoptAndStallTheCheck(String rows) {
    create(rows);
    ArmedFault stall = inject(table, STALLED_CHECK);
    table.save();
    await().until(() -> stall.fired() == 1);
    skipTheWaitForTheCheck();
    return stall;
  }

  private void skipTheWaitForTheCheck() {
    jdbc.sql(
            "UPDATE key_doubt SET since = since - interval '1 minute' FROM replicated_table t WHERE t.id = table_id AND t.name = ?")
        .param(table.name)
        .update();
  }

  /** Waits until the table has had so many operations, and the newest is done. */
  private JsonNode awaitCheck(int number) {
    await().until(() -> operations.all().size() == number);
    JsonNode check = operations.awaitState(operations.newest(), "DONE");
    assertThat(check.get("kind").asString()).isEqualTo("VERIFICATION");
    return check;
  }

  private boolean reliesOnCounts() {
    return !kinds(table.merge(update(1, JAN, "probe"))).contains("LOOKUP");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", 'stable': true", ", 'enabled': false"})
  void aDuplicateKeyHidesNoMissedKeyWhileTheCheckRuns(String predicate) {
    String enabled = predicate.contains("enabled") ? "" : "'enabled': true, ";
    table.with("'mergePredicate': {" + enabled + "'column': 'created_at'" + predicate + "}");
    try (ArmedFault unused = adoptAndStallTheCheck(DOUBLED)) {
      table.merge(upsert(2, AUG, "paid"), upsert(9, AUG, "new"));
    }

    assertThat(table.rows("id, status"))
        .containsExactly("1|null", "2|paid", "2|paid", "2|paid", "9|new");
    assertThat(TableOperations.summary(awaitCheck(1))).contains("1 duplicate key");
    assertThat(table.alerts()).containsExactly("DUPLICATE_KEYS");
  }

  @Test
  void aDuplicateKeyHidesNoDroppedWrite() {
    create(DOUBLED);
    table.with("'mergePredicate': {'enabled': false}").save();
    try (ArmedFault unused =
        inject(table, Fault.of(FaultKind.DROPPED_WRITES).job("MERGE").keeping(2))) {
      assertThat(table.push(delete(2), delete(1)).ask("flush").held())
          .contains("had to change 4 rows, and changed 2");
    }

    table.ask("resume").drained();
    assertThat(table.rows("id")).isEmpty();
  }

  @Test
  void aCleanTableIsCheckedOnceAndThenMergedByCounts() {
    try (ArmedFault unused = adoptAndStallTheCheck(UNIQUE)) {
      assertThat(reliesOnCounts()).isFalse();
    }

    assertThat(awaitCheck(1).get("bytesBilled").asLong()).isPositive();
    table.with("'flushInterval': 'PT2H'").save();
    assertThat(reliesOnCounts()).isTrue();
    assertThat(operations.all()).hasSize(1);
  }

  @Test
  void duplicatesOutlastTheirAlertUntilARepairWhichTheCheckNeitherRefusesNorUndoes() {
    long check;
    try (ArmedFault unused = adoptAndStallTheCheck(DOUBLED)) {
      check = operations.newest();
      operations.verify("{}");
      api.delete(table.route() + "/alerts/DUPLICATE_KEYS").expect(204);
      assertThat(reliesOnCounts()).isFalse();

      operations.run("repair", "{'column': 'created_at', 'keep': 'HIGHEST'}");
      operations.awaitState(check, "CANCELLED");
    }

    assertThat(reliesOnCounts()).isTrue();
    assertThat(table.alerts()).isEmpty();
  }

  @Test
  void aCheckThatFailsIsNotRepeatedAndStopsNoMerge() {
    create(UNIQUE);
    try (ArmedFault unused =
        inject(table, Fault.of(FaultKind.JOB_ACCESS_DENIED).containing("_lopper_all_keys"))) {
      table.save();
      await().until(() -> operations.all().size() == 1);
      operations.awaitState(operations.newest(), "FAILED");
    }
    skipTheWaitForTheCheck();

    assertThat(reliesOnCounts()).isFalse();
    assertThat(operations.all()).hasSize(1);
    operations.verify("{}");
    assertThat(reliesOnCounts()).isTrue();
  }

  @Test
  void anotherKeyIsAcceptedDuringTheCheckAndGetsItsOwn() {
    try (ArmedFault unused = adoptAndStallTheCheck(UNIQUE)) {
      long first = operations.newest();
      table.with("'primaryKey': ['id', 'created_at']").save();
      operations.awaitState(first, "CANCELLED");
    }

    assertThat(operations.jobs(awaitCheck(2)).get(0).get("sql").asString()).contains("created_at");
  }

  @Test
  void aTargetThatIsCreatedAgainWithRowsIsCheckedButNotARepartitionedOne() {
    table.save().merge(insert(1, JAN, "new"));
    operations.run("repartition", "{'granularity': 'MONTHLY'}");
    assertThat(reliesOnCounts()).isTrue();
    assertThat(operations.all()).hasSize(1);

    bigQuery.dropTable(table.name, "orders");
    create(UNIQUE + ", (2, '2025-08-20')");
    table.merge(upsert(2, AUG, "paid"), upsert(9, AUG, "new"));

    assertThat(table.rows("id, status")).containsExactly("1|null", "2|paid", "2|paid", "9|new");
    assertThat(table.alerts()).contains("DUPLICATE_KEYS");
  }

  @Test
  void aDuplicateThatAMergeMeetsEndsTheRelianceOnCounts() {
    table.save();
    bigQuery.execute(
        "INSERT INTO %s (id, created_at) VALUES %s".formatted(table.target(), DOUBLED));

    table.merge(update(2, AUG, "first"));
    assertThat(table.rows("status")).containsExactly("first", "first", "first", "null");

    table.merge(upsert(2, AUG, "paid"), upsert(8, AUG, "new"), upsert(9, AUG, "new"));
    assertThat(table.rows("id")).containsExactly("1", "2", "2", "2", "8", "9");
  }

  @Test
  void anInsertThatWasNotNewHasTheTableChecked() {
    table.save().merge(insert(1, JAN, "new"), insert(2, AUG, "new"));
    table.merge(insert(1, AUG, "doubled unseen"));

    table.merge(insert(2, AUG, "seen"));

    assertThat(TableOperations.summary(awaitCheck(1))).contains("1 duplicate key");
  }

  @Test
  void aKeyUpdateReadsItsOldRowThoughAnotherOldKeyIsDuplicated() {
    create("(1, '2025-01-05'), (2, '2025-08-20'), (2, '2025-08-19')");
    bigQuery.execute("UPDATE " + table.target() + " SET note = 'kept' WHERE TRUE");
    table.save();

    // With a window of one row, the search meets the second row of 2 before it gets to 1.
    Object usualWindow = ReflectionTestUtils.getField(flusher, WINDOW);
    ReflectionTestUtils.setField(flusher, WINDOW, 16L);
    try {
      table.merge(
          "{'op': 'u', 'before': %s, 'after': {'id': 12}}".formatted(image(2, AUG, "")),
          "{'op': 'u', 'before': {'id': 1}, 'after': {'id': 11}}");
    } finally {
      ReflectionTestUtils.setField(flusher, WINDOW, usualWindow);
    }

    assertThat(table.rows("id, note")).containsExactly("11|kept", "12|kept");
  }

  @Test
  void aFlushRightAfterAdoptionWaitsForTheCheckAndSoScansNoKeys() {
    create(UNIQUE);

    table.save();

    assertThat(reliesOnCounts()).isTrue();
  }
}
