package dev.lopper.merge;

import dev.lopper.table.AlertKind;
import dev.lopper.table.Alerts;
import java.sql.Timestamp;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Keeps each project within its daily quota of load jobs, of which every flush takes one. Once half
 * is used, the shortest intervals are stretched until the busy tables need 80% of it a day.
 */
@Component
class LoadPacer {
  private static final Duration REFRESH_INTERVAL = Duration.ofSeconds(30);
  private static final double SHARE_USED = 0.8;
  private static final long DAY_SECONDS = Duration.ofDays(1).toSeconds();

  private record Usage(String project, long loads) {}

  private record Busy(long id, long flushSeconds) {}

  private final JdbcClient jdbc;
  private final Alerts alerts;
  private final Clock clock;
  private Instant refreshedAt = Instant.EPOCH;
  private final long quota;
  private volatile Map<String, Duration> shortest = Map.of();

  LoadPacer(
      JdbcClient jdbc,
      Alerts alerts,
      Clock clock,
      @Value("${lopper.loads-per-day:100000}") long quota) {
    this.jdbc = jdbc;
    this.alerts = alerts;
    this.clock = clock;
    this.quota = quota;
  }

  Duration shortestInterval(String project) {
    return shortest.getOrDefault(project, Duration.ZERO);
  }

  /**
   * The least interval at which tables with these intervals stay within a number of loads a day.
   */
  static long floorSeconds(List<Long> intervals, double loadsPerDay) {
    long low = 0;
    long high = DAY_SECONDS;
    while (low < high) {
      long floor = (low + high) / 2;
      double loads =
          intervals.stream().mapToDouble(own -> (double) DAY_SECONDS / Math.max(own, floor)).sum();
      if (loads <= loadsPerDay) {
        high = floor;
      } else {
        low = floor + 1;
      }
    }
    return low;
  }

  /** Only the dispatcher's thread calls it. */
  void refreshIfOld() {
    if (refreshedAt.plus(REFRESH_INTERVAL).isBefore(clock.instant())) {
      refresh();
      refreshedAt = clock.instant();
    }
  }

  void refresh() {
    Map<String, Duration> floors = new HashMap<>();
    Set<Long> stretched = new HashSet<>();
    for (Usage usage : projectsPastHalf()) {
      List<Busy> busy = busyTables(usage.project());
      long floor = floorSeconds(busy.stream().map(Busy::flushSeconds).toList(), quota * SHARE_USED);
      floors.put(usage.project(), Duration.ofSeconds(floor));
      for (Busy table : busy) {
        if (table.flushSeconds() < floor) {
          stretched.add(table.id());
          alerts.raise(
              table.id(),
              AlertKind.INTERVAL_STRETCHED,
              message(usage, Set.copyOf(busy).size(), floor));
        }
      }
    }
    shortest = Map.copyOf(floors);
    alerts.tablesWith(AlertKind.INTERVAL_STRETCHED).stream()
        .filter(tableId -> !stretched.contains(tableId))
        .forEach(tableId -> alerts.clear(tableId, AlertKind.INTERVAL_STRETCHED));
  }

  private String message(Usage usage, int busyTables, long floor) {
    return String.format(
        Locale.ROOT,
        "The project %s has used %,d of its %,d load jobs a day, and has %,d busy tables. To stay"
            + " within that quota, this table is flushed every %,d seconds for now.",
        usage.project(),
        usage.loads(),
        quota,
        busyTables,
        floor);
  }

  private List<Usage> projectsPastHalf() {
    return jdbc.sql(
            """
            SELECT job_project AS project, count(*) AS loads FROM job JOIN run ON run.id = run_id
            WHERE job.kind = 'LOAD' AND job.created_at > ? GROUP BY 1 HAVING count(*) >= ?
            """)
        .params(ago(Duration.ofDays(1)), quota / 2)
        .query(Usage.class)
        .list();
  }

  /** One with a mirror and a history is listed twice, since each flush takes two loads. */
  private List<Busy> busyTables(String project) {
    return jdbc.sql(
            """
            SELECT t.id, t.flush_seconds FROM replicated_table t
            CROSS JOIN generate_series(1, CASE WHEN t.other_settings::jsonb #>> '{value,mode}' = 'HISTORY' THEN 2 ELSE 1 END) loads
            JOIN destination d ON d.name = t.destination JOIN inbox i ON i.table_id = t.id
            WHERE coalesce(d.billing_project, d.project) = ? AND i.last_change_at > ?
            """)
        .params(project, ago(Duration.ofHours(1)))
        .query(Busy.class)
        .list();
  }

  private Timestamp ago(Duration duration) {
    return Timestamp.from(clock.instant().minus(duration));
  }
}
