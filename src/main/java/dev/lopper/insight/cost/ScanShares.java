package dev.lopper.insight.cost;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.DestinationClient;
import dev.lopper.bigquery.DestinationClients;
import dev.lopper.insight.FullScan;
import dev.lopper.schema.LiveTable;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableStates;
import dev.lopper.table.Tables;
import java.sql.Timestamp;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/**
 * Keeps, for each table that prunes, the part of it that a {@link FullScan} would read. No saving
 * is reported for a table until that is known.
 */
@Service
public class ScanShares {
  private static final Logger log = LoggerFactory.getLogger(ScanShares.class);

  private static final String OUTDATED =
      """
      SELECT r.table_id FROM run r
      JOIN flush f ON f.run_id = r.id
      LEFT JOIN scan_share s ON s.table_id = r.table_id
      WHERE r.booked_unpruned_bytes IS NULL AND r.state = 'DONE' AND f.pruned
        AND r.table_id = coalesce(:table::bigint, r.table_id)
        AND (s.table_id IS NULL OR f.table_bytes > 2 * s.table_bytes
          OR s.measured_at < :now::timestamptz - interval '6 hours')
      GROUP BY 1 ORDER BY random() LIMIT 100
      """;

  private final JdbcClient jdbc;
  private final Tables tables;
  private final TableStates states;
  private final DestinationClients destinationClients;
  private final Clock clock;

  ScanShares(
      JdbcClient jdbc,
      Tables tables,
      TableStates states,
      DestinationClients destinationClients,
      Clock clock) {
    this.jdbc = jdbc;
    this.tables = tables;
    this.states = states;
    this.destinationClients = destinationClients;
    this.clock = clock;
  }

  /** Measures, for free, what the unbooked merges of one table need, or those of all if null. */
  public void update(@Nullable ReplicatedTable only) {
    List<Long> outdated =
        jdbc.sql(OUTDATED)
            .param("table", only == null ? null : only.id())
            .param("now", Timestamp.from(clock.instant()))
            .query((row, index) -> row.getLong(1))
            .list();
    for (long tableId : outdated) {
      try {
        tables.find(tableId).ifPresent(this::measure);
      } catch (BigQueryFailureException failure) {
        log.debug("Cannot size a full scan of the table {} yet", tableId, failure);
      }
    }
  }

  private void measure(ReplicatedTable table) {
    Optional<LiveTable> seen = states.lastSeen(table.id());
    if (seen.isEmpty()) {
      return;
    }
    List<String> key = table.settings().primaryKey();
    LiveTable known = seen.get();
    if (FullScan.columns(known.definition(), key).equals(known.definition().columns())) {
      save(table, 1, known.bytes());
      return;
    }
    DestinationClient client = destinationClients.open(table.settings().destination());
    LiveTable live = client.catalog().find(known.definition().name()).orElse(known);
    long scanned = FullScan.bytes(client, live, key);
    save(table, live.bytes() == 0 ? 0 : (double) scanned / live.bytes(), live.bytes());
  }

  private void save(ReplicatedTable table, double share, long tableBytes) {
    jdbc.sql(
            """
            INSERT INTO scan_share SELECT id, ?, ?, ? FROM replicated_table WHERE id = ? FOR KEY SHARE
            ON CONFLICT (table_id) DO UPDATE SET share = excluded.share,
                table_bytes = excluded.table_bytes, measured_at = excluded.measured_at
            """)
        .params(share, tableBytes, Timestamp.from(clock.instant()), table.id())
        .update();
  }
}
