package dev.lopper.insight.details;

import dev.lopper.api.Refusal;
import dev.lopper.api.StoredJson;
import dev.lopper.bigquery.BigQueryFailure;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.bigquery.sql.InformationSchemaSql;
import dev.lopper.change.Row;
import dev.lopper.merge.run.RunOver;
import dev.lopper.merge.run.Runs;
import dev.lopper.merge.run.Statement;
import dev.lopper.merge.run.StillRunning;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.Partitioning;
import dev.lopper.table.ReplicatedTable;
import java.sql.Timestamp;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/**
 * Reads partition sizes with a billed query, as a run of the table's, and keeps the last answer.
 */
@Service
class SizeReadings {
  private static final Logger log = LoggerFactory.getLogger(SizeReadings.class);
  private static final String KIND = "SIZES";
  private static final Duration ABANDONED_AFTER = Duration.ofMinutes(10);

  private final JdbcClient jdbc;
  private final Runs runs;
  private final Clock clock;

  SizeReadings(JdbcClient jdbc, Runs runs, Clock clock) {
    this.jdbc = jdbc;
    this.runs = runs;
    this.clock = clock;
  }

  Optional<PartitionSizes> last(ReplicatedTable table, LiveTable live) {
    return jdbc.sql("SELECT content FROM partition_sizes WHERE table_id = ?")
        .param(table.id())
        .query((row, index) -> StoredJson.read(row.getString(1), PartitionSizes.class))
        .optional()
        .filter(sizes -> sizes.describes(live));
  }

  void take(ReplicatedTable table, LiveTable live) {
    Partitioning partitioning = live.definition().partitioning();
    if (partitioning == null) {
      throw Refusal.conflict(live.definition().name() + " is not partitioned.");
    }
    List<Row> rows = query(table, InformationSchemaSql.partitions(live.definition().name()));
    jdbc.sql(
            "INSERT INTO partition_sizes VALUES (?, ?)"
                + " ON CONFLICT (table_id) DO UPDATE SET content = excluded.content")
        .params(
            table.id(),
            StoredJson.write(PartitionSizes.of(live, partitioning, clock.instant(), rows)))
        .update();
  }

  /** Closes the runs of requests that were cut off, so that their cost is booked. */
  void closeAbandoned() {
    jdbc.sql("SELECT id FROM run WHERE NOT closed AND kind = ? AND started_at < ?")
        .params(KIND, Timestamp.from(clock.instant().minus(ABANDONED_AFTER)))
        .query((row, index) -> row.getLong(1))
        .list()
        .forEach(runId -> finish(runId, "It was interrupted."));
  }

  private List<Row> query(ReplicatedTable table, String sql) {
    long runId = runs.start(table, KIND);
    try {
      List<Row> rows =
          runs.journalOfRequest(runId)
              .query(
                  "sizes",
                  Statement.reading(KIND, sql, null),
                  InformationSchemaSql.PARTITION_COLUMNS);
      finish(runId, null);
      return rows;
    } catch (BigQueryFailure failure) {
      finish(runId, failure.detail());
      throw failure;
    } catch (StillRunning slow) {
      throw new BigQueryFailure(FailureKind.UNAVAILABLE, "The query is taking too long.");
    } catch (RunOver deleted) {
      throw Refusal.notFound("table", table.name());
    }
  }

  private void finish(long runId, @Nullable String error) {
    try {
      runs.end(runId, error);
      runs.close(runId);
    } catch (BigQueryFailure | StillRunning | RunOver notNow) {
      log.debug("Cannot close the run {} yet", runId, notNow);
    }
  }
}
