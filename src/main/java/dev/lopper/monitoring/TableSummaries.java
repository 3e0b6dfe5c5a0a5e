package dev.lopper.monitoring;

import dev.lopper.inbox.UnmergedCount;
import dev.lopper.insight.cost.Cost;
import dev.lopper.insight.cost.Costs;
import dev.lopper.source.Connectors;
import dev.lopper.source.SourceStatus;
import dev.lopper.support.RefusedException;
import dev.lopper.support.Timestamps;
import dev.lopper.table.Alert;
import dev.lopper.table.AlertKind;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableState;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Transactional;

/** Reads how tables are doing, in three queries however many there are, without asking BigQuery. */
@Service
@Transactional(readOnly = true, isolation = Isolation.REPEATABLE_READ)
public class TableSummaries {
  /** Beyond two intervals, a slow merge gets this long before its table counts as late. */
  private static final Duration GRACE = Duration.ofMinutes(2);

  private static final String SELECT =
      """
      SELECT t.id, t.name, t.destination, t.dataset, t.table_name, t.source_name, t.flush_seconds,
          t.use_merge_predicate, t.partition_column IS NOT NULL AS partitioned, d.modelled,
          s.paused, h.holds IS NOT NULL AS held, coalesce(h.holds, s.last_error) AS last_error,
          s.operation, s.failures, i.pending_bytes,
          u.pending, u.quarantined,
          latest.ended_at, latest.bytes_processed, latest.bytes_hidden, f.*
      FROM replicated_table t
      JOIN destination d ON d.name = t.destination
      JOIN table_state s ON s.table_id = t.id
      JOIN inbox i ON i.table_id = t.id
      LEFT JOIN (
          SELECT table_id, string_agg(message, ' ' ORDER BY since) AS holds
          FROM table_hold GROUP BY 1) h ON h.table_id = t.id
      JOIN (%s) u ON u.table_id = t.id
      LEFT JOIN LATERAL (
          SELECT ended_at, bytes_processed, bytes_hidden FROM run
          WHERE table_id = t.id AND kind = 'FLUSH' AND state = 'DONE'
          ORDER BY id DESC LIMIT 1) latest ON true
      """
          .formatted(UnmergedCount.SELECT);

  private final JdbcClient jdbc;
  private final Costs costs;
  private final Clock clock;
  private final Connectors connectors;

  TableSummaries(JdbcClient jdbc, Costs costs, Clock clock, Connectors connectors) {
    this.jdbc = jdbc;
    this.costs = costs;
    this.clock = clock;
    this.connectors = connectors;
  }

  public List<TableSummary> all() {
    return summaries(null);
  }

  public TableSummary of(ReplicatedTable table) {
    return summaries(table).stream()
        .findFirst()
        .orElseThrow(() -> RefusedException.notFound("table", table.name()));
  }

  private List<TableSummary> summaries(@Nullable ReplicatedTable only) {
    Instant now = clock.instant();
    Map<Long, Cost> spent = costs.ofLastDay(only);
    Map<Long, List<Alert>> alerts = alerts(only);
    return select(SELECT + Freshness.join(connectors), "t.id", only)
        .query(
            (row, index) ->
                read(
                    row,
                    now,
                    alerts.getOrDefault(row.getLong("id"), List.of()),
                    spent.getOrDefault(row.getLong("id"), Cost.NONE)))
        .list();
  }

  private Map<Long, List<Alert>> alerts(@Nullable ReplicatedTable only) {
    Map<Long, List<Alert>> alerts = new HashMap<>();
    RowCallbackHandler reader =
        row ->
            alerts
                .computeIfAbsent(row.getLong("table_id"), id -> new ArrayList<>())
                .add(
                    new Alert(
                        AlertKind.valueOf(row.getString("kind")),
                        row.getString("message"),
                        row.getTimestamp("since").toInstant()));
    select("SELECT * FROM table_alert", "table_id", only).query(reader);
    alerts.values().forEach(each -> each.sort(Comparator.comparing(Alert::since)));
    return alerts;
  }

  private JdbcClient.StatementSpec select(
      String sql, String idColumn, @Nullable ReplicatedTable only) {
    return only == null
        ? jdbc.sql(sql)
        : jdbc.sql(sql + " WHERE " + idColumn + " = ?").param(only.id());
  }

  private TableSummary read(ResultSet row, Instant now, List<Alert> alerts, Cost cost)
      throws SQLException {
    TableState state =
        new TableState(
            row.getBoolean("paused"),
            row.getBoolean("held"),
            row.getString("last_error"),
            row.getString("operation"),
            row.getInt("failures"));
    Duration interval = Duration.ofSeconds(row.getLong("flush_seconds"));
    Freshness freshness = Freshness.read(row, now);
    boolean late = freshness.behindByMoreThan(interval.multipliedBy(2).plus(GRACE), now);
    long quarantined = row.getLong("quarantined");
    return new TableSummary(
        row.getString("name"),
        row.getString("destination"),
        row.getString("dataset"),
        row.getString("table_name"),
        row.getString("source_name"),
        state.summary(),
        attention(state, freshness.sourceState(), late, quarantined, alerts),
        freshness.lastError(state.lastError()),
        state.failures(),
        freshness.syncedThrough(),
        freshness.visibleThrough(),
        freshness.upToDate(now),
        freshness.behindSince(),
        freshness.sourceState(),
        row.getBoolean("partitioned"),
        row.getBoolean("use_merge_predicate"),
        interval,
        row.getLong("pending"),
        row.getLong("pending_bytes"),
        quarantined,
        alerts,
        Timestamps.readOrNull(row, "waiting_since"),
        Timestamps.readOrNull(row, "ended_at"),
        row.getBoolean("bytes_hidden") ? null : row.getObject("bytes_processed", Long.class),
        row.getBoolean("bytes_hidden"),
        cost,
        row.getBoolean("modelled"));
  }

  private static @Nullable Attention attention(
      TableState state,
      SourceStatus.@Nullable State source,
      boolean late,
      long quarantined,
      List<Alert> alerts) {
    if (state.held()) {
      return Attention.HELD;
    }
    if (source == SourceStatus.State.NEEDS_RESYNC) {
      return Attention.SOURCE_NEEDS_RESYNC;
    }
    if (source == SourceStatus.State.FAILING) {
      return Attention.SOURCE_FAILING;
    }
    if (state.lastError() != null) {
      return Attention.FAILING;
    }
    if (late && state.summary() == TableState.Summary.RUNNING) {
      return Attention.LATE;
    }
    if (quarantined > 0) {
      return Attention.QUARANTINE;
    }
    return alerts.isEmpty() ? null : Attention.ALERT;
  }
}
