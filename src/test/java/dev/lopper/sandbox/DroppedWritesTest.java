package dev.lopper.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.bigquery.JobStatistics.LoadStatistics;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DroppedWritesTest extends WithSandbox {
  @BeforeEach
  void threeRows() {
    client.run("CREATE TABLE t (k INT64, v STRING)");
    client.run("INSERT t VALUES (1, 'a'), (2, 'a'), (3, 'a')");
  }

  private ArmedFault keep(int rows) {
    return sandbox
        .faults()
        .inject(Fault.of(FaultKind.DROPPED_WRITES).dataset(client.dataset).keeping(rows));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          INSERT t VALUES (4, 'b'), (5, 'b');  0; 3|0
          INSERT t VALUES (4, 'b'), (5, 'b');  1; 4|1
          UPDATE t SET v = 'b' WHERE TRUE;     0; 3|0
          UPDATE t SET v = 'b' WHERE TRUE;     2; 3|2
          DELETE t WHERE TRUE;                 1; 2|0
          TRUNCATE TABLE t;                    0; 3|0
          TRUNCATE TABLE t;                    2; 1|0
          MERGE t USING UNNEST([3, 4, 5]) AS n ON k = n WHEN MATCHED THEN UPDATE SET v = 'b' WHEN NOT MATCHED THEN INSERT VALUES (n, 'b'); 2; 4|2
          """)
  void aStatementSucceedsAndReportsOnlyTheRowsThatItWrote(String sql, int kept, String totals) {
    try (ArmedFault fault = keep(kept)) {
      assertThat(client.rows("SELECT k FROM t")).hasSize(3);
      assertThat(fault.fired()).isZero();

      assertThat(client.run(sql).getNumDmlAffectedRows()).isEqualTo(kept);

      assertThat(client.rows("SELECT COUNT(*), COUNTIF(v = 'b') FROM t")).containsExactly(totals);
      assertThat(client.bigQuery.getTable(client.table("t")).getNumRows())
          .hasToString(totals.substring(0, 1));
    }
  }

  @Test
  void aLoadSucceedsAndReportsOnlyTheRowsThatItWrote() {
    try (ArmedFault fault = keep(1)) {
      LoadStatistics load = client.load("t", "{\"k\": 4}\n{\"k\": 5}\n").getStatistics();

      assertThat(fault.fired()).isEqualTo(1);
      assertThat(load.getOutputRows()).isEqualTo(1);
      assertThat(client.rows("SELECT k FROM t")).hasSize(4);
    }
  }

  @Test
  void aCopyGetsOnlyTheRowsThatAreKept() {
    try (ArmedFault fault = keep(2)) {
      client.run("CREATE TABLE copied AS SELECT * FROM t");

      assertThat(fault.fired()).isEqualTo(1);
      assertThat(client.rows("SELECT k FROM copied")).hasSize(2);
    }
  }
}
