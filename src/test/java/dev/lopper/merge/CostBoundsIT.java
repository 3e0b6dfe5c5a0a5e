package dev.lopper.merge;

import static dev.lopper.testing.TestTable.kinds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** What each kind of batch costs on the sandbox's meter, all jobs counted. */
@Slow
class CostBoundsIT extends MergeTesting {
  private static final LocalDate NEWEST = LocalDate.of(2026, 6, 30);
  private static final long MINIMUM_BILL = 10 << 20;

  /** More than any job here reads of its staging table, and far less than a partition. */
  private static final long STAGING = 1_000;

  // Long keys make the key column large enough for several windows, with few rows.
  private static final int KEY_LENGTH = 990;
  private static final int ROWS_A_DAY = 400;
  private static final int DAYS = 365;
  private static final long KEYS_A_DAY = ROWS_A_DAY * (KEY_LENGTH + 2L + 8);
  private static final long PARTITION = KEYS_A_DAY + ROWS_A_DAY * (302L + 5);

  private static String key(int age, int row) {
    String number = Integer.toString(age * ROWS_A_DAY + row);
    return "0".repeat(KEY_LENGTH - number.length()) + number;
  }

  private static String change(String op, int age, int row, Integer newAge) {
    String at =
        newAge == null
            ? ""
            : ", 'created_at': " + (newAge < 0 ? "null" : "'" + NEWEST.minusDays(newAge) + "'");
    String image = op.equals("delete") ? "before" : "after";
    return "{'op': '%s', '%s': {'id': '%s', 'status': 'set'%s}}"
        .formatted(op, image, key(age, row), at);
  }

  /** Bytes processed, without each job's read of the staged keys. */
  private static long cost(JsonNode merge) {
    long staged = merge.get("jobs").get(0).get("rows").asLong() * (KEY_LENGTH + 60);
    return merge.get("bytesProcessed").asLong() - staged * (merge.get("jobs").size() - 1);
  }

  @Test
  void eachKindOfBatchStaysWithinItsBound() {
    TestTable table =
        table()
            .withoutIndex()
            .columns("id STRING", "created_at TIMESTAMP", "status STRING", "note STRING")
            .save();
    bigQuery.execute(
        """
        INSERT INTO %s SELECT LPAD(CAST(n AS STRING), %d, '0'),
          TIMESTAMP_SUB(TIMESTAMP '%s', INTERVAL DIV(n, %d) DAY), 'new', REPEAT('x', 300)
        FROM UNNEST(GENERATE_ARRAY(0, %d)) AS n
        """
            .formatted(table.target(), KEY_LENGTH, NEWEST, ROWS_A_DAY, DAYS * ROWS_A_DAY - 1));

    JsonNode named =
        table.merge(
            change("update", 0, 1, 0),
            change("delete", 0, 2, null),
            change("insert", 999, 0, -1),
            change("update", 300, 1, 300));
    assertThat(kinds(named)).containsExactly("LOAD", "MERGE");
    assertThat(cost(named)).isBetween(2 * PARTITION - STAGING, 2 * PARTITION);

    JsonNode inserts = table.merge(change("insert", 999, 1, 1), change("insert", 999, 2, 2));
    assertThat(cost(inserts)).isBetween(2 * KEYS_A_DAY - STAGING, 2 * KEYS_A_DAY);

    for (int distance : new int[] {3, 20, 27, 60, 70, 150, 200, 364}) {
      JsonNode elsewhere =
          table.merge(change("update", 0, 3, 0), change("delete", distance, 5, null));
      assertThat(elsewhere.get("deleted").asInt()).isEqualTo(1);
      assertThat(cost(elsewhere))
          .as("A key %d days away", distance)
          .isLessThanOrEqualTo(2 * PARTITION + Math.max(MINIMUM_BILL, 3L * distance * KEYS_A_DAY));
    }

    JsonNode moved = table.merge(change("update", 100, 6, 0));
    assertThat(cost(moved)).isLessThanOrEqualTo(2 * PARTITION + 300 * KEYS_A_DAY);
    JsonNode unhinted = table.merge(change("delete", 40, 7, null));
    assertThat(cost(unhinted)).isLessThanOrEqualTo(PARTITION + 120 * KEYS_A_DAY);

    JsonNode nowhere = table.merge(change("upsert", 999, 3, 0));
    assertThat(nowhere.get("inserted").asInt()).isEqualTo(1);
    assertThat(kinds(nowhere)).filteredOn("LOOKUP"::equals).hasSizeBetween(3, 6);
    assertThat(cost(nowhere))
        .isBetween((DAYS - 1) * KEYS_A_DAY, PARTITION + DAYS * KEYS_A_DAY + STAGING);
    table.with("'keyIndex': true, 'trustInserts': false").save().indexed();
    JsonNode anywhere =
        table.merge(
            change("update", 110, 6, 0),
            change("delete", 364, 7, null),
            change("upsert", 999, 4, 0));
    assertThat(kinds(anywhere)).containsExactly("LOAD", "MERGE");
    assertThat(cost(anywhere)).isLessThanOrEqualTo(3 * PARTITION + 2 * STAGING);
    assertThat(cost(table.merge(change("upsert", 999, 5, 5)))).isLessThanOrEqualTo(KEYS_A_DAY);
    assertThat(table.alerts()).isEmpty();
    bigQuery.dropTable(table.name, "orders");
  }

  private TestTable withHistory(
      String type, String granularity, boolean enabled, int days, int rowsADay) {
    TestTable table =
        table()
            .withoutIndex()
            .columns("id INT64", "created_at " + type, "status STRING", "note STRING")
            .with(
                "'mergePredicate': {'enabled': %s, 'column': 'created_at', 'granularity': '%s'}"
                    .formatted(enabled, granularity))
            .save();
    bigQuery.execute(
        """
        INSERT INTO %s SELECT n, CAST(DATE_SUB(DATE '%s', INTERVAL DIV(n, %d) DAY) AS %s), 'new', REPEAT('x', 100)
        FROM UNNEST(GENERATE_ARRAY(0, %d)) AS n
        """
            .formatted(table.target(), NEWEST, rowsADay, type, days * rowsADay - 1));
    return table;
  }

  private static String[] changesInTwoDays(int rowsADay) {
    List<String> changes = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      String image = "{'id': %d, 'created_at': '%s', 'status': 'paid'}";
      int age = i % 2;
      changes.add(
          switch (i % 5) {
            case 0 -> delete(age * rowsADay + i);
            case 1, 2 ->
                "{'op': 'update', 'after': "
                    + image.formatted(age * rowsADay + i, NEWEST.minusDays(age))
                    + "}";
            default ->
                "{'op': 'insert', 'after': " + image.formatted(-i, NEWEST.minusDays(age)) + "}";
          });
    }
    return changes.toArray(String[]::new);
  }

  @Test
  void onAYearOfDaysTheSwitchCutsTheBytesAHundredfoldAndChangesNoRow() {
    TestTable off = withHistory("TIMESTAMP", "DAILY", false, 365, 100);
    TestTable on = withHistory("TIMESTAMP", "DAILY", true, 365, 100);
    long unpruned = off.merge(changesInTwoDays(100)).get("bytesProcessed").asLong();
    long pruned = on.merge(changesInTwoDays(100)).get("bytesProcessed").asLong();
    assertThat(unpruned).isGreaterThan(100 * pruned);
    assertThat(on.rows("*")).hasSize(36_504).isEqualTo(off.rows("*"));
  }

  @ParameterizedTest
  @CsvSource({
    "TIMESTAMP, HOURLY", "TIMESTAMP, DAILY", "TIMESTAMP, MONTHLY", "TIMESTAMP, YEARLY",
    "DATETIME, HOURLY", "DATETIME, DAILY", "DATETIME, MONTHLY", "DATETIME, YEARLY",
    "DATE, DAILY", "DATE, MONTHLY", "DATE, YEARLY"
  })
  void theSameChangesCostTheSameHoweverLongTheHistory(String type, String granularity) {
    JsonNode young = withHistory(type, granularity, true, 200, 20).merge(changesInTwoDays(20));
    JsonNode old = withHistory(type, granularity, true, 900, 20).merge(changesInTwoDays(20));
    assertThat(kinds(old)).containsExactly("LOAD", "MERGE");
    assertThat(old.get("bytesProcessed")).isEqualTo(young.get("bytesProcessed"));
  }
}
