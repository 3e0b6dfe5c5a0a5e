package dev.lopper.insight.cost;

import dev.lopper.run.RunRetention;
import java.sql.Timestamp;
import java.time.Clock;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Moves figures from runs into ever coarser sums. Each move is one transaction, so no total ever
 * changes, whoever reads or is killed when.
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
          "delay_millis",
          "hidden_runs");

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
        SELECT r.id FROM run r JOIN replicated_table t ON t.id = r.table_id
        LEFT JOIN flush f ON f.run_id = r.id
        WHERE r.booked_unpruned_bytes IS NULL AND r.closed
          AND (f.pruned IS NOT TRUE OR r.state = 'FAILED' OR r.ended_at < :impatient
            OR r.table_id IN (SELECT table_id FROM scan_share))
        LIMIT :batch FOR KEY SHARE OF t SKIP LOCKED FOR NO KEY UPDATE OF r SKIP LOCKED),
      moved AS (SELECT * FROM run_cost WHERE run_id IN (SELECT id FROM due)),
      added AS (%s)
      SELECT run_id, unpruned_bytes FROM moved
      """
          .formatted(ADD_MOVED);

  private static final String FOLD =
      """
      WITH moved AS (
        DELETE FROM ledger
        WHERE started_at < :before AND started_at <> date_trunc(:unit, started_at, 'UTC')
        RETURNING *)
      """;

  private final JdbcClient jdbc;
  private final Clock clock;
  private final RunRetention retention;
  private final TransactionTemplate transaction;

  CostRollup(
      JdbcClient jdbc, Clock clock, RunRetention retention, TransactionTemplate transaction) {
    this.jdbc = jdbc;
    this.clock = clock;
    this.retention = retention;
    this.transaction = transaction;
  }

  /** Adds each closed run to its hour, which also fixes its estimated saving. */
  public void book() {
    Map<Long, Long> booked = new LinkedHashMap<>();
    do {
      booked.clear();
      transaction.executeWithoutResult(
          status -> {
            jdbc.sql(BOOK)
                .param("impatient", ago(TIMEOUT))
                .param("batch", BATCH)
                .param("unit", "hour")
                .query(
                    row -> {
                      booked.put(row.getLong(1), row.getLong(2));
                    });
            retention.markBooked(booked);
          });
    } while (booked.size() == BATCH);
  }

  public void rollUp() {
    fold("day", HOURS_KEPT);
    fold("month", DAYS_KEPT);
  }

  private void fold(String unit, Duration age) {
    jdbc.sql(FOLD + ADD_MOVED).param("unit", unit).param("before", ago(age)).update();
  }

  private Timestamp ago(Duration age) {
    return Timestamp.from(clock.instant().minus(age));
  }

  private static String eachFigure(UnaryOperator<String> shape) {
    return FIGURES.stream().map(shape).collect(Collectors.joining(", "));
  }
}
