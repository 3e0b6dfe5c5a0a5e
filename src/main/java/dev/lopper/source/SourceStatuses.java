package dev.lopper.source;

import dev.lopper.support.RefusedException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/** Reads the status of sources, on any replica and without calling them. */
@Service
public class SourceStatuses {
  // What a replica said before it died is no longer true, unless it was bad news.
  // Figures are read every few seconds, so an older one could not be read again.
  public static final String SELECT =
      """
      SELECT source_name AS name, error, repeats_dropped,
          CASE WHEN measured THEN lag_bytes END AS lag_bytes,
          CASE WHEN measured THEN retained_wal_bytes END AS retained_wal_bytes,
          CASE WHEN measured THEN lag_messages END AS lag_messages,
          CASE WHEN held_until > now() OR state IN ('FAILING', 'NEEDS_RESYNC') THEN state
               ELSE 'STARTING' END AS state
      FROM source_state, LATERAL (
          SELECT held_until > now() AND measured_at > now() - interval '30 seconds' AS measured) m
      """;

  private final JdbcClient jdbc;

  SourceStatuses(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  public List<SourceStatus> all() {
    return jdbc.sql(SELECT + "ORDER BY source_name").query(SourceStatuses::read).list();
  }

  public SourceStatus of(String name) {
    return jdbc.sql(SELECT + "WHERE source_name = ?")
        .param(name)
        .query(SourceStatuses::read)
        .optional()
        .orElseThrow(() -> RefusedException.notFound("source", name));
  }

  private static SourceStatus read(ResultSet row, int index) throws SQLException {
    return new SourceStatus(
        row.getString("name"),
        SourceStatus.State.valueOf(row.getString("state")),
        row.getString("error"),
        row.getObject("lag_bytes", Long.class),
        row.getObject("retained_wal_bytes", Long.class),
        row.getObject("lag_messages", Long.class),
        row.getLong("repeats_dropped"));
  }
}
