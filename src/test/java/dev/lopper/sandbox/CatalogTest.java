package dev.lopper.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.bigquery.JobStatistics.QueryStatistics;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The catalog is in memory and the rows are in DuckDB, and the two must never part. */
class CatalogTest {
  private static final String PARTITIONS =
      "SELECT table_name, partition_id, total_rows, total_logical_bytes"
          + " FROM %s.INFORMATION_SCHEMA.PARTITIONS ORDER BY 1, 2";

  @TempDir Path data;

  private static String days(int first, int last) {
    return "PARTITION BY d AS SELECT DATE_ADD(DATE '2026-01-01', INTERVAL i - 1 DAY) AS d, 'x' AS v"
        + " FROM UNNEST(GENERATE_ARRAY(%d, %d)) AS i".formatted(first, last);
  }

  @Test
  void everyKindOfChangeOutlivesRestarts() {
    String dataset;
    try (Sandbox sandbox = Sandbox.start(data, 0)) {
      Client client = Client.inNewDataset(sandbox.url());
      dataset = client.dataset;
      List.of(
              "CREATE TABLE changed " + days(1, 3),
              "DELETE FROM changed WHERE d = '2026-01-01'",
              "UPDATE changed SET v = 'longer' WHERE d = '2026-01-02'",
              "CREATE TABLE replaced " + days(1, 2),
              "CREATE OR REPLACE TABLE replaced " + days(5, 5),
              "CREATE TABLE draft " + days(7, 7),
              "ALTER TABLE draft RENAME TO renamed",
              "CREATE TABLE dropped " + days(1, 1),
              "DROP TABLE dropped",
              "CREATE SCHEMA gone",
              "DROP SCHEMA gone")
          .forEach(client::run);
      client.failure("UPDATE changed SET v = ERROR('no') WHERE TRUE");
    }

    // The second start reads what the first compacted, and what was added to that.
    for (int added = 0; added < 2; added++) {
      try (Sandbox sandbox = Sandbox.start(data, 0)) {
        Client client = new Client(sandbox.url(), dataset);
        assertThat(client.rows(PARTITIONS.formatted(dataset)))
            .containsExactly(
                "changed|20260102|1|16",
                "changed|20260103|%d|%d".formatted(1 + added, 11 * (1 + added)),
                "renamed|20260107|1|11",
                "replaced|20260105|1|11");
        assertThat(client.bigQuery.getDataset("gone")).isNull();
        assertThat(client.bigQuery.getTable(client.table("dropped"))).isNull();
        client.run("INSERT changed VALUES ('2026-01-03', 'y')");
      }
    }
  }

  @Test
  void aReaderMeetsATableThatIsBeingReplacedWholeAndPaysForWhatItMet() {
    try (Sandbox sandbox = Sandbox.start(data, 0)) {
      Client client = Client.inNewDataset(sandbox.url());
      client.run("CREATE TABLE t " + days(1, 1));
      CompletableFuture<Void> writer =
          CompletableFuture.runAsync(
              () -> {
                for (int last = 2; last < 30; last++) {
                  client.run("CREATE OR REPLACE TABLE t " + days(1, last));
                }
              });
      do {
        QueryStatistics read = client.run("CREATE OR REPLACE TABLE seen AS SELECT d FROM t");
        assertThat(client.bigQuery.getTable(client.table("seen")).getNumBytes())
            .isEqualTo(read.getTotalBytesProcessed());
      } while (!writer.isDone());
      writer.join();
    }
  }
}
