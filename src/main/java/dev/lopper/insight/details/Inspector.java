package dev.lopper.insight.details;

import dev.lopper.bigquery.DestinationClients;
import dev.lopper.merge.prune.Placement;
import dev.lopper.schema.LiveTable;
import dev.lopper.support.RefusedException;
import dev.lopper.support.StoredJson;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.Targets;
import java.util.List;
import java.util.Objects;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/** Gathers a target's definition, its stored sizes and its latest merges. */
@Service
public class Inspector {
  private static final int LATEST_MERGES = 500;

  private final JdbcClient jdbc;
  private final Targets targets;
  private final DestinationClients destinationClients;
  private final SizeReadings readings;

  Inspector(
      JdbcClient jdbc,
      Targets targets,
      DestinationClients destinationClients,
      SizeReadings readings) {
    this.jdbc = jdbc;
    this.targets = targets;
    this.destinationClients = destinationClients;
    this.readings = readings;
  }

  /** Bills nothing. */
  public Inspection inspect(ReplicatedTable table) {
    LiveTable live = live(table);
    return new Inspection(
        table,
        destinationClients.open(table.settings().destination()),
        live,
        readings.last(table, live).orElse(null),
        merges(table, live));
  }

  /** Runs the billed query. */
  public void readSizes(ReplicatedTable table) {
    readings.take(table, live(table));
  }

  private LiveTable live(ReplicatedTable table) {
    String target = table.settings().dataset() + "." + table.settings().table();
    return targets
        .look(table)
        .orElseThrow(
            () -> RefusedException.conflict("BigQuery no longer has the table " + target + "."));
  }

  private List<RecentMerge> merges(ReplicatedTable table, LiveTable live) {
    return jdbc
        .sql(
            """
            SELECT coalesce(f.oldest_change_at, c.started_at), c.started_at, c.lookup_bytes, f.placement
            FROM run_cost c JOIN flush f USING (run_id)
            WHERE c.table_id = ? AND c.kind = 'FLUSH' AND c.state = 'DONE'
            ORDER BY run_id DESC LIMIT ?
            """)
        .params(table.id(), LATEST_MERGES)
        .query(
            (row, index) ->
                new RecentMerge(
                    row.getTimestamp(1).toInstant(),
                    row.getTimestamp(2).toInstant(),
                    row.getLong(3),
                    StoredJson.read(row.getString(4), Placement.class)))
        .list()
        .stream()
        .filter(merge -> merge.placement().keys() > 0)
        .takeWhile(
            merge ->
                Objects.equals(merge.placement().partitioning(), live.definition().partitioning()))
        .toList();
  }
}
