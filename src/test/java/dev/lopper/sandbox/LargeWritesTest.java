package dev.lopper.sandbox;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.testing.Slow;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** DuckDB stores rows in groups of 122,880, and with two processors writes several at once. */
@Slow
class LargeWritesTest extends WithSandbox {
  private static final int ROWS = 130_000;

  @BeforeEach
  void oneRowAndALargeStagingTable() {
    client.run("CREATE TABLE t (k INT64, p DATE, v STRING) PARTITION BY p");
    client.run("INSERT t VALUES (0, '2026-01-01', 'old')");
    client.run("CREATE TABLE stage (k INT64, p DATE, v STRING)");
    client.load(
        "stage",
        IntStream.rangeClosed(1, ROWS)
            .mapToObj(k -> "{\"k\": " + k + ", \"p\": \"2026-01-01\", \"v\": \"new\"}")
            .collect(joining("\n")));
  }

  private void assertAffects(String sql, long rows, String totals) {
    assertThat(client.run(sql).getNumDmlAffectedRows()).as(sql).isEqualTo(rows);
    assertThat(client.rows("SELECT COUNT(*), COUNTIF(v = 'new') FROM t")).containsExactly(totals);
    assertThat(totals).startsWith(client.bigQuery.getTable(client.table("t")).getNumRows() + "|");
  }

  @Test
  void aMergeThatMatchesNothingInsertsEveryRow() {
    assertAffects(
        "MERGE t USING stage s ON t.k = s.k WHEN NOT MATCHED THEN INSERT ROW",
        ROWS,
        "130001|130000");
  }

  @Test
  void aMergeThatMatchesNothingDeletesEveryRowThatItsSourceLacks() {
    assertAffects("INSERT t SELECT * FROM stage", ROWS, "130001|130000");
    assertAffects(
        "MERGE t USING (SELECT -1 AS k) s ON t.k = s.k WHEN NOT MATCHED BY SOURCE THEN DELETE",
        ROWS + 1,
        "0|0");
  }

  @Test
  void everyRowIsInsertedUpdatedAndDeleted() {
    client.run("TRUNCATE TABLE t");
    assertAffects("INSERT t SELECT * FROM stage", ROWS, "130000|130000");
    assertAffects("UPDATE t SET v = 'set' WHERE TRUE", ROWS, "130000|0");
    assertAffects(
        "MERGE t USING stage s ON t.k = s.k WHEN MATCHED THEN UPDATE SET v = s.v",
        ROWS,
        "130000|130000");
    assertAffects("DELETE t WHERE k IN (SELECT k FROM stage)", ROWS, "0|0");
  }
}
