package dev.lopper.run;

import com.github.kagkarlsson.scheduler.task.helper.RecurringTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import com.github.kagkarlsson.scheduler.task.schedule.FixedDelay;
import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.change.Row;
import dev.lopper.schema.Columns;
import dev.lopper.support.RefusedException;
import dev.lopper.table.ReplicatedTable;
import java.sql.Timestamp;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/** Runs a billed query while a user waits, as a run of the table's, so that its cost is booked. */
@Service
public class RequestQueries {
  private static final Logger LOG = LoggerFactory.getLogger(RequestQueries.class);
  private static final Duration ABANDONED_AFTER = Duration.ofMinutes(10);

  /** What a query is for. Stored by name, as its run's kind. */
  public enum Purpose {
    SIZES,
    PREVIEW
  }

  private final JdbcClient jdbc;
  private final Runs runs;
  private final Clock clock;

  RequestQueries(JdbcClient jdbc, Runs runs, Clock clock) {
    this.jdbc = jdbc;
    this.runs = runs;
    this.clock = clock;
  }

  public List<Row> query(
      ReplicatedTable table, Purpose purpose, String sql, Columns columns, @Nullable Long limit) {
    long runId = runs.start(table, purpose.name());
    try {
      JobStatement statement = JobStatement.reading(purpose.name(), sql, limit);
      List<Row> rows = runs.journalOfRequest(runId).query("query", statement, columns);
      finish(runId, null);
      return rows;
    } catch (BigQueryFailureException failure) {
      finish(runId, failure.detail());
      throw failure;
    } catch (RunInterruptedException interruption) {
      throw interruption.runEnded()
          ? RefusedException.notFound("table", table.name())
          : new BigQueryFailureException(FailureKind.UNAVAILABLE, "The query is taking too long.");
    }
  }

  @Bean
  RecurringTask<Void> closeAbandonedQueries() {
    return Tasks.recurring("close-abandoned-readings", FixedDelay.of(ABANDONED_AFTER))
        .execute((instance, context) -> closeAbandoned());
  }

  /** Closes the runs of requests that were cut off. */
  public void closeAbandoned() {
    jdbc.sql("SELECT id FROM run WHERE NOT closed AND kind IN (:kinds) AND started_at < :before")
        .param("kinds", Stream.of(Purpose.values()).map(Purpose::name).toList())
        .param("before", Timestamp.from(clock.instant().minus(ABANDONED_AFTER)))
        .query((row, index) -> row.getLong(1))
        .list()
        .forEach(runId -> finish(runId, "It was interrupted."));
  }

  private void finish(long runId, @Nullable String error) {
    try {
      runs.end(runId, error);
      runs.close(runId);
    } catch (BigQueryFailureException | RunInterruptedException notNow) {
      LOG.debug("Cannot close the run {} yet", runId, notNow);
    }
  }
}
