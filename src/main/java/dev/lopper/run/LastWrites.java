package dev.lopper.run;

import dev.lopper.bigquery.JobCommit;
import dev.lopper.bigquery.JobStatus;
import dev.lopper.schema.TableName;
import java.sql.Timestamp;
import java.time.Instant;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/**
 * Each target's {@link LastWrite}, which tells metadata that lags from a table that is unchanged.
 */
@Repository
public class LastWrites {
  private final JdbcClient jdbc;
  private final OtherWriters otherWriters;

  LastWrites(JdbcClient jdbc, OtherWriters otherWriters) {
    this.otherWriters = otherWriters;
    this.jdbc = jdbc;
  }

  /** It is complete for whoever holds the target's lock. */
  public LastWrite of(TableName target) {
    return jdbc.sql("SELECT started_at, ended_at, added_at FROM last_write WHERE target = ?")
        .param(target.toString())
        .query(LastWrite.class)
        .optional()
        .orElse(LastWrite.NONE);
  }

  /** Call it while the job is still open. An operation's writes to its own tables do not count. */
  void note(String jobId, JobStatus status) {
    otherWriters.note(jobId, status);
    JobCommit commit = status.commit();
    if (commit == null) {
      return;
    }
    jdbc.sql(
            """
            INSERT INTO last_write AS w SELECT target, ?, ?, ? FROM open_job, lower(?::text) written
            WHERE job_id = ? AND target IS NOT NULL
              AND (written IS NULL OR right(lower(target), length(written) + 1) = '.' || written)
            ON CONFLICT (target) DO UPDATE SET
                started_at = greatest(w.started_at, excluded.started_at),
                ended_at = greatest(w.ended_at, excluded.ended_at),
                added_at = greatest(w.added_at, excluded.added_at)
            """)
        .params(Timestamp.from(commit.start()), Timestamp.from(commit.end()))
        .param(Timestamp.from(commit.addsRows() ? commit.start() : Instant.EPOCH))
        .param(commit.table())
        .param(jobId)
        .update();
  }
}
