package dev.lopper.sandbox;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.bigquery.JobStatistics.QueryStatistics;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.Slow;
import java.time.LocalDate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MergeTest extends WithSandbox {
  private static final String ROWS = "SELECT k, CAST(DATE(p) AS STRING), v FROM t ORDER BY k, p";

  @BeforeEach
  void threeRowsInThreePartitions() {
    client.run(
        "CREATE TABLE t (k INT64 NOT NULL, p TIMESTAMP, v STRING, j JSON) PARTITION BY DATE(p)");
    client.run(
        "INSERT t (k, p, v) VALUES (1, '2026-01-01', 'a'), (2, '2026-01-02', 'b'), (3, NULL, 'c')");
    client.run(
        "CREATE TABLE stage (k INT64, p TIMESTAMP, v STRING, j STRING, del BOOL, keep BOOL)");
  }

  private String upsert(String predicate) {
    return """
        MERGE INTO `test-project`.`%s`.`t` AS `_t` USING (SELECT * FROM stage WHERE k NOT IN (77, 78)) AS s
        ON _t.k = s.k AND (%s)
        WHEN MATCHED AND s.del THEN DELETE
        WHEN MATCHED THEN UPDATE SET `v` = IF(s.keep, _t.v, s.v), p = s.p,
          `j` = PARSE_JSON(s.j, wide_number_mode => 'round')
        WHEN NOT MATCHED AND s.del IS NOT TRUE THEN INSERT (k, p, v) VALUES (s.k, s.p, s.v)"""
        .formatted(client.dataset, predicate);
  }

  @Test
  void insertsUpdatesAndDeletesAndCountsEach() {
    client.load(
        "stage",
        """
        {"k": 1, "del": true}
        {"k": 2, "p": "2026-01-05T00:00:00Z", "keep": true, "j": "{\\"b\\": 1, \\"a\\": null}"}
        {"k": "4", "p": "2026-01-01 23:00:00-02:00", "v": "d"}
        {"k": 5, "del": true}
        """);

    QueryStatistics merge = client.run(upsert("TRUE"));

    assertThat(client.rows(ROWS)).containsExactly("2|2026-01-05|b", "3|null|c", "4|2026-01-02|d");
    assertThat(client.rows("SELECT j FROM t WHERE k = 2")).containsExactly("{\"a\":null,\"b\":1}");
    assertThat(merge.getNumDmlAffectedRows()).isEqualTo(3);
    assertThat(merge.getDmlStats())
        .extracting("insertedRowCount", "updatedRowCount", "deletedRowCount")
        .containsExactly(1L, 1L, 1L);
    assertThat(
            client.rows(
                "SELECT partition_id, total_rows FROM %s.INFORMATION_SCHEMA.PARTITIONS WHERE table_name = 't' ORDER BY 1"
                    .formatted(client.dataset)))
        .containsExactly("20260102|1", "20260105|1", "__NULL__|1");
  }

  @Test
  void aRowOutsideThePredicateIsDoubledWithoutAnError() {
    client.run("INSERT stage (k, p, v) VALUES (1, '2026-01-02', 'moved')");

    QueryStatistics merge =
        client.run(upsert("_t.p >= TIMESTAMP '2026-01-02 00:00:00+00' OR _t.p IS NULL"));

    assertThat(client.rows(ROWS)).startsWith("1|2026-01-01|a", "1|2026-01-02|moved");
    assertThat(merge.getTotalPartitionsProcessed()).isEqualTo(2);
    assertThat(merge.getDmlStats().getUpdatedRowCount()).isNull();
  }

  @Test
  void twoSourceRowsMayNotUpdateOneTargetRow() {
    client.run("INSERT stage (k, v) VALUES (1, 'x'), (1, 'y'), (9, 'new')");

    assertThat(client.failure(upsert("TRUE")).getMessage()).contains("at most one source row");
    assertThat(client.rows(ROWS)).hasSize(3);
    assertThat(
            client
                .run("MERGE t USING stage s ON t.k = s.k WHEN MATCHED THEN DELETE")
                .getNumDmlAffectedRows())
        .isEqualTo(1);
  }

  @Test
  void duplicatesAreAllInsertedAndThenAllUpdated() {
    client.run("INSERT stage (k, v) VALUES (9, 'x'), (9, 'y')");
    assertThat(client.run(upsert("TRUE")).getDmlStats().getInsertedRowCount()).isEqualTo(2);
    client.run("DELETE stage WHERE v = 'x'");
    assertThat(client.run(upsert("TRUE")).getDmlStats().getUpdatedRowCount()).isEqualTo(2);
  }

  @Test
  void onFalseReplacesOnePartition() {
    QueryStatistics merge =
        client.run(
            """
            MERGE t USING (SELECT 7, TIMESTAMP '2026-01-01', 'z', JSON 'null') ON FALSE
            WHEN NOT MATCHED BY SOURCE AND DATE(p) = '2026-01-01' THEN DELETE
            WHEN NOT MATCHED THEN INSERT ROW""");

    assertThat(client.rows(ROWS)).containsExactly("2|2026-01-02|b", "3|null|c", "7|2026-01-01|z");
    assertThat(merge.getTotalPartitionsProcessed()).isEqualTo(1);
  }

  @Test
  void updateDeleteAndTruncateChangeWhatTheyName() {
    client.run("INSERT stage (k, v) VALUES (1, 'x'), (2, 'y')");
    client.run("UPDATE t SET v = s.v || t.v FROM stage s WHERE s.k = t.k");
    client.run("DELETE FROM t WHERE NOT EXISTS (SELECT 1 FROM stage s WHERE s.k = t.k)");
    client.run("UPDATE t SET t.p = NULL WHERE k IN (SELECT MAX(k) FROM stage)");

    assertThat(client.rows(ROWS)).containsExactly("1|2026-01-01|xa", "2|null|yb");
    assertThat(client.run("TRUNCATE TABLE t").getNumDmlAffectedRows()).isEqualTo(2);
    assertThat(client.bigQuery.getTable(client.table("t")).getNumBytes()).isZero();
  }

  @Test
  void aRequiredColumnRefusesNullAndNothingChanges() {
    assertThat(client.failure("UPDATE t SET k = NULLIF(k, 2) WHERE TRUE").getMessage())
        .isEqualTo("Required field k cannot be null");
    assertThat(client.rows("SELECT SUM(k) FROM t")).containsExactly("6");
  }

  @Slow
  @Test
  void takesThousandsOfRangesAndLiterals() {
    String ranges =
        IntStream.range(0, 4000)
            .mapToObj(i -> LocalDate.of(2026, 1, 2).plusDays(2L * i))
            .map(
                day ->
                    "(t.p >= TIMESTAMP '%s' AND t.p < TIMESTAMP '%s')"
                        .formatted(day, day.plusDays(1)))
            .collect(joining(" OR "));
    String others = IntStream.range(10, 20_010).mapToObj(Integer::toString).collect(joining(", "));
    client.run("INSERT stage (k) VALUES (1), (2), (10)");

    QueryStatistics merge =
        client.run(
            "MERGE t USING (SELECT * FROM stage WHERE k NOT IN (%s)) s ON t.k = s.k AND (%s) WHEN MATCHED THEN DELETE"
                .formatted(others, ranges));

    assertThat(merge.getTotalPartitionsProcessed()).isEqualTo(1);
    assertThat(client.rows("SELECT k FROM t ORDER BY k")).containsExactly("1", "3");
  }

  @Test
  void aFaultLeavesRowsWhoseValuesDoNotChangeOutOfTheCounts() {
    client.run("CREATE TABLE same (k INT64, v STRING)");
    client.run("INSERT same (k, v) VALUES (1, 'a'), (2, 'a'), (3, NULL), (4, NULL)");
    String merge =
"""
MERGE same USING UNNEST([STRUCT(1 AS n, 'a' AS w), STRUCT(2, 'A'), STRUCT(3, NULL), STRUCT(4, 'NULL'), STRUCT(5, 'a')])
ON k = n WHEN MATCHED THEN UPDATE SET v = w WHEN NOT MATCHED THEN INSERT (k, v) VALUES (n, w)""";
    try (ArmedFault unused =
        sandbox
            .faults()
            .inject(
                Fault.of(FaultKind.UNCOUNTED_UNCHANGED_ROWS).dataset(client.dataset).always())) {
      assertThat(client.run(merge).getDmlStats().getUpdatedRowCount()).isEqualTo(2);
      assertThat(client.run(merge).getNumDmlAffectedRows()).isZero();
    }
    assertThat(client.run(merge).getNumDmlAffectedRows()).isEqualTo(5);
  }
}
