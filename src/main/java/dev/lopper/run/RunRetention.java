package dev.lopper.run;

import com.github.kagkarlsson.scheduler.task.helper.RecurringTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import com.github.kagkarlsson.scheduler.task.schedule.FixedDelay;
import java.sql.Timestamp;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** Deletes old runs, once their figures have been added to the cost history. */
@Service
public class RunRetention {
  private static final int BATCH = 2_000;

  // The next flush looks at the last one, and a table's status at the last that was done.
  private static final String DELETE_OLD =
      """
      DELETE FROM run WHERE id IN (
        SELECT id FROM run old
        WHERE started_at < :before AND ended_at < :before AND booked_unpruned_bytes IS NOT NULL
          AND (kind <> 'FLUSH' OR EXISTS (SELECT FROM run
            WHERE table_id = old.table_id AND kind = 'FLUSH' AND id > old.id AND state = 'DONE'))
        LIMIT :batch)
      """;

  private final JdbcClient jdbc;
  private final Clock clock;
  private final Duration kept;

  RunRetention(JdbcClient jdbc, Clock clock, @Value("${lopper.history-days:30}") int historyDays) {
    // The last day's loads count against a quota, and are paced by their records.
    if (historyDays < 2) {
      throw new IllegalArgumentException("LOPPER_HISTORY_DAYS must be 2 or more.");
    }
    this.jdbc = jdbc;
    this.clock = clock;
    this.kept = Duration.ofDays(historyDays);
  }

  /**
   * Lets these runs be deleted. Each keeps the estimate of its bytes without pruning that was
   * booked for it.
   */
  @Transactional(propagation = Propagation.MANDATORY)
  public void markBooked(Map<Long, Long> unprunedBytesByRun) {
    jdbc.sql(
            "UPDATE run SET booked_unpruned_bytes = bytes FROM unnest(?, ?) booked (run_id, bytes) WHERE id = run_id")
        .param(unprunedBytesByRun.keySet().toArray(Long[]::new))
        .param(unprunedBytesByRun.values().toArray(Long[]::new))
        .update();
  }

  @Bean
  RecurringTask<Void> deleteOldRuns() {
    return Tasks.recurring("delete-old-runs", FixedDelay.ofHours(1))
        .execute((instance, context) -> deleteOld());
  }

  public void deleteOld() {
    Timestamp before = Timestamp.from(clock.instant().minus(kept));
    int deleted;
    do {
      deleted = jdbc.sql(DELETE_OLD).param("before", before).param("batch", BATCH).update();
    } while (deleted > 0);
  }
}
