package dev.lopper.merge;

import java.sql.Timestamp;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Which tables need a flush now. A table is due one interval after its oldest pending change, so an
 * idle one runs nothing; and at once on request, with a large backlog, with a flush to finish, or
 * with an error to clear.
 */
@Component
class DueTablesQuery {
  private static final long LARGE_BACKLOG_BYTES = 64L << 20;
  private static final long LARGE_BACKLOG_CHANGES = 200_000;

  private static final String CANDIDATES =
      """
      SELECT * FROM (
        SELECT t.id, coalesce(d.billing_project, d.project) AS project, t.flush_seconds,
            oldest.accepted_at AS oldest_at, flags.free,
            t.id IN (SELECT table_id FROM run WHERE NOT closed AND kind = 'FLUSH')
              OR flags.free AND (coalesce(oldest.number <= i.hurry_through, false)
                OR s.failures > 0 AND i.pending_changes = 0
                OR i.pending_changes > 0 AND t.id IN (SELECT table_id FROM table_hold)
                OR i.pending_bytes >= :bytes OR i.pending_changes >= :changes
                OR t.id IN (SELECT table_id FROM quarantined_change
                            WHERE asked IS NOT NULL OR claimed IS NOT NULL)) AS urgent
        FROM replicated_table t
        JOIN destination d ON d.name = t.destination
        JOIN table_state s ON s.table_id = t.id
        JOIN inbox i ON i.table_id = t.id
        CROSS JOIN LATERAL (SELECT NOT s.paused AND s.operation IS NULL AND t.id NOT IN (
            SELECT table_id FROM table_hold WHERE retry_at IS NULL OR retry_at > :now) AS free) flags
        LEFT JOIN LATERAL (SELECT number, accepted_at FROM segment
            WHERE table_id = t.id AND i.pending_changes > 0
              AND number <= coalesce(i.merge_through, number) ORDER BY number LIMIT 1) oldest ON true
        WHERE (s.retry_at IS NULL OR s.retry_at <= :now) AND %s) tables
      WHERE urgent OR free AND oldest_at + flush_seconds * interval '1 second' <= :now
      ORDER BY oldest_at NULLS FIRST
      """;

  private record Candidate(long id, String project, @Nullable Instant oldestAt, boolean urgent) {}

  private final JdbcClient jdbc;
  private final LoadPacer pacer;
  private final Clock clock;

  DueTablesQuery(JdbcClient jdbc, LoadPacer pacer, Clock clock) {
    this.jdbc = jdbc;
    this.pacer = pacer;
    this.clock = clock;
  }

  /** Longest waiting first. */
  List<Long> all() {
    pacer.refreshIfOld();
    return due(jdbc.sql(CANDIDATES.formatted("true")));
  }

  boolean isDue(long tableId) {
    return !due(jdbc.sql(CANDIDATES.formatted("t.id = :id")).param("id", tableId)).isEmpty();
  }

  private List<Long> due(JdbcClient.StatementSpec candidates) {
    Instant now = clock.instant();
    return candidates
        .param("now", Timestamp.from(now))
        .param("bytes", LARGE_BACKLOG_BYTES)
        .param("changes", LARGE_BACKLOG_CHANGES)
        .query(Candidate.class)
        .list()
        .stream()
        .filter(table -> table.urgent() || pastStretchedInterval(table, now))
        .map(Candidate::id)
        .toList();
  }

  private boolean pastStretchedInterval(Candidate table, Instant now) {
    Instant oldest = table.oldestAt();
    return oldest != null && !oldest.plus(pacer.shortestInterval(table.project())).isAfter(now);
  }
}
