package dev.lopper.run;

import dev.lopper.table.AlertKind;
import dev.lopper.table.Alerts;
import java.sql.Timestamp;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Keeps an alert on each table that has waited unusually long for a job. */
@Component
class SlowJobAlerts {
  private static final int TIMES_USUAL = 10;
  private static final Duration NEVER_SLOW = Duration.ofMinutes(1);
  private static final Duration SLOW_WITHOUT_HISTORY = Duration.ofMinutes(5);
  private static final Duration ALWAYS_SLOW = Duration.ofHours(1);

  // The usual is the median of the jobs of the same kind, in the last runs of the same kind.
  private static final String WAITS =
      """
      SELECT DISTINCT ON (t.id) t.id AS table_id, o.job_id, o.waiting_since,
          coalesce(r.table_id = t.id AND r.state = 'RUNNING', false) AS wanted,
          (SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY duration_millis) FROM job
           WHERE kind = j.kind AND state = 'DONE' AND run_id IN (SELECT id FROM run
               WHERE table_id = r.table_id AND kind = r.kind ORDER BY id DESC LIMIT 20)) AS usual_millis
      FROM open_job o
      LEFT JOIN run r ON r.id = o.run_id
      LEFT JOIN job j ON j.run_id = o.run_id AND j.job_id = o.job_id
      JOIN %s t ON t.id = r.table_id OR o.writes AND t.target = o.target
      WHERE o.waiting_since < ? AND coalesce(j.state, 'RUNNING') = 'RUNNING'
      ORDER BY t.id, o.waiting_since
      """
          .formatted(TargetLocks.TARGETS);

  /** A job is wanted while its run is the table's, and goes on. Any other is being cancelled. */
  private record Wait(
      long tableId,
      String jobId,
      Instant waitingSince,
      boolean wanted,
      @Nullable Long usualMillis) {

    Duration limit() {
      if (!wanted) {
        return NEVER_SLOW;
      }
      return usualMillis == null
          ? SLOW_WITHOUT_HISTORY
          : Duration.ofMillis(Math.min(TIMES_USUAL * usualMillis, ALWAYS_SLOW.toMillis()));
    }

    String message() {
      return wanted
          ? "The BigQuery job %s is running unusually long, and changes wait for it. Check the project's slots and other statements on the table. If you cancel the job in BigQuery, Lopper runs it again."
              .formatted(jobId)
          : "Lopper is cancelling the BigQuery job %s, and has not seen it end. Changes wait until it has. Cancel it in BigQuery, and check that the destination may read it."
              .formatted(jobId);
    }
  }

  private final JdbcClient jdbc;
  private final Alerts alerts;
  private final Clock clock;

  SlowJobAlerts(JdbcClient jdbc, Alerts alerts, Clock clock) {
    this.jdbc = jdbc;
    this.alerts = alerts;
    this.clock = clock;
  }

  void refresh() {
    Instant now = clock.instant();
    Set<Long> outdated = new HashSet<>(alerts.tablesWith(AlertKind.SLOW_JOB));
    jdbc.sql(WAITS).param(Timestamp.from(now.minus(NEVER_SLOW))).query(Wait.class).list().stream()
        .filter(wait -> wait.waitingSince().plus(wait.limit()).isBefore(now))
        .forEach(
            wait -> {
              if (!outdated.remove(wait.tableId())) {
                alerts.raise(wait.tableId(), AlertKind.SLOW_JOB, wait.message());
              }
            });
    outdated.forEach(tableId -> alerts.clear(tableId, AlertKind.SLOW_JOB));
  }
}
