package dev.lopper.insight.cost;

import java.sql.Timestamp;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/**
 * Moves figures from runs into ever coarser sums, and deletes old runs. Each move is one statement,
 * so no total ever changes, whoever reads or is killed when.
 */
@Service
public class CostRollup {
  private static final int BATCH = 2_000;
  private static final Duration HOURS_KEPT = Duration.ofDays(3);
  private static final Duration DAYS_KEPT = Duration.ofDays(Costs.MAX_DAYS);

  /**
   * How long a pruned merge waits for its table's scan share, before it counts as saving nothing.
   */
  private static final Duration TIMEOUT = Duration.ofDays(1);

  private static final List<String> FIGURES =
      List.of(
          "merges",
          "bytes_processed",
          "bytes_billed",
          "slot_millis",
          "lookup_bytes",
          "unpruned_bytes",
          "changes",
          "partitions",
          "duration_millis",
          "delay_millis");

  private static final String ADD_MOVED =
      """
      INSERT INTO ledger AS l (table_id, started_at, kind, destination, modelled, settings_version, %s)
      SELECT table_id, date_trunc(:unit, started_at, 'UTC'), kind, destination, modelled,
          settings_version, %s
      FROM moved GROUP BY 1, 2, 3, 4, 5, 6
      ON CONFLICT ON CONSTRAINT ledger_pkey DO UPDATE SET %s
      """
          .formatted(
              eachFigure(name -> name),
              eachFigure(name -> "sum(" + name + ")"),
              eachFigure(name -> name + " = l." + name + " + excluded." + name));

  private static final String BOOK =
      """
      WITH due AS (
        SELECT r.id FROM run r LEFT JOIN flush f ON f.run_id = r.id
        WHERE r.booked_unpruned_bytes IS NULL AND r.closed
          AND (f.pruned IS NOT TRUE OR r.state = 'FAILED' OR r.ended_at < :impatient
            OR r.table_id IN (SELECT table_id FROM scan_share))
        LIMIT :batch FOR NO KEY UPDATE OF r SKIP LOCKED),
      moved AS (
        UPDATE run SET booked_unpruned_bytes = c.unpruned_bytes
        FROM run_cost c WHERE c.run_id = run.id AND run.id IN (SELECT id FROM due)
        RETURNING c.*)
      """;

  private static final String FOLD =
      """
      WITH moved AS (
        DELETE FROM ledger
        WHERE started_at < :before AND started_at <> date_trunc(:unit, started_at, 'UTC')
        RETURNING *)
      """;

  // The next flush looks at the last one, and a table's status at the last that was done.
  private static final String FORGET =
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
  private final Duration runsKept;

  CostRollup(JdbcClient jdbc, Clock clock, @Value("${lopper.history-days:30}") int historyDays) {
    // The last day's loads count against a quota, and are paced by their records.
    if (historyDays < 2) {
      throw new IllegalArgumentException("LOPPER_HISTORY_DAYS must be 2 or more.");
    }
    this.jdbc = jdbc;
    this.clock = clock;
    this.runsKept = Duration.ofDays(historyDays);
  }

  /** Adds each closed run to its hour, which also fixes its estimated saving. */
  public void book() {
    JdbcClient.StatementSpec batch =
        jdbc.sql(BOOK + ADD_MOVED)
            .param("impatient", ago(TIMEOUT))
            .param("batch", BATCH)
            .param("unit", "hour");
    untilDone(batch);
  }

  public void rollUp() {
    fold("day", HOURS_KEPT);
    fold("month", DAYS_KEPT);
    untilDone(jdbc.sql(FORGET).param("before", ago(runsKept)).param("batch", BATCH));
  }

  private void fold(String unit, Duration age) {
    jdbc.sql(FOLD + ADD_MOVED).param("unit", unit).param("before", ago(age)).update();
  }

  private static void untilDone(JdbcClient.StatementSpec batch) {
    int rows;
    do {
      rows = batch.update();
    } while (rows > 0);
  }

  private Timestamp ago(Duration age) {
    return Timestamp.from(clock.instant().minus(age));
  }

  private static String eachFigure(UnaryOperator<String> shape) {
    return FIGURES.stream().map(shape).collect(Collectors.joining(", "));
  }
}
