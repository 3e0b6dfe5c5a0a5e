package dev.lopper.insight.details;

import dev.lopper.bigquery.DestinationClients;
import dev.lopper.bigquery.sql.InformationSchemaSql;
import dev.lopper.change.Row;
import dev.lopper.merge.live.LiveViewStatus;
import dev.lopper.merge.live.LiveViews;
import dev.lopper.merge.prune.Placement;
import dev.lopper.run.RequestQueries;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.Partitioning;
import dev.lopper.support.RefusedException;
import dev.lopper.support.StoredJson;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.Tables;
import dev.lopper.table.Targets;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/** Gathers a target's definition, its stored sizes and its latest merges. */
@Service
public class Inspector {
  private static final int LATEST_MERGES = 500;

  private final JdbcClient jdbc;
  private final Tables tables;
  private final LiveViews liveViews;
  private final Targets targets;
  private final DestinationClients destinationClients;
  private final RequestQueries queries;
  private final Clock clock;

  Inspector(
      JdbcClient jdbc,
      Tables tables,
      LiveViews liveViews,
      Targets targets,
      DestinationClients destinationClients,
      RequestQueries queries,
      Clock clock) {
    this.jdbc = jdbc;
    this.tables = tables;
    this.liveViews = liveViews;
    this.targets = targets;
    this.destinationClients = destinationClients;
    this.queries = queries;
    this.clock = clock;
  }

  /** Bills nothing. */
  public Inspection inspect(ReplicatedTable table) {
    LiveTable live = live(table);
    LiveViewStatus view = liveViews.status(table, null);
    boolean viewSuspended = view != null && view.problem() != null;
    return new Inspection(
        table,
        destinationClients.open(table.settings().destination()),
        live,
        storedSizes(table, live).orElse(null),
        MergeSettings.of(table.settings(), viewSuspended),
        merges(table, live, viewSuspended));
  }

  /** Runs the billed query, as a run of the table's, and keeps its answer. */
  public void readSizes(ReplicatedTable table) {
    LiveTable live = live(table);
    Partitioning partitioning = live.definition().partitioning();
    if (partitioning == null) {
      throw RefusedException.conflict(live.definition().name() + " is not partitioned.");
    }
    List<Row> rows =
        queries.query(
            table,
            RequestQueries.Purpose.SIZES,
            InformationSchemaSql.partitions(live.definition().name()),
            InformationSchemaSql.PARTITION_COLUMNS,
            null);
    jdbc.sql(
            "INSERT INTO partition_sizes VALUES (?, ?)"
                + " ON CONFLICT (table_id) DO UPDATE SET content = excluded.content")
        .params(
            table.id(),
            StoredJson.write(PartitionSizes.of(live, partitioning, clock.instant(), rows)))
        .update();
  }

  private Optional<PartitionSizes> storedSizes(ReplicatedTable table, LiveTable live) {
    return jdbc.sql("SELECT content FROM partition_sizes WHERE table_id = ?")
        .param(table.id())
        .query((row, index) -> StoredJson.read(row.getString(1), PartitionSizes.class))
        .optional()
        .filter(sizes -> sizes.describes(live));
  }

  private LiveTable live(ReplicatedTable table) {
    String target = table.settings().dataset() + "." + table.settings().targetTable();
    return targets
        .look(table)
        .orElseThrow(
            () -> RefusedException.conflict("BigQuery no longer has the table " + target + "."));
  }

  private List<RecentMerge> merges(ReplicatedTable table, LiveTable live, boolean viewSuspended) {
    Map<Long, MergeSettings> versions =
        tables.revisions(table.id()).stream()
            .collect(
                Collectors.toMap(
                    Tables.Revision::version,
                    each -> MergeSettings.of(each.settings(), viewSuspended)));
    MergeSettings present = MergeSettings.of(table.settings(), viewSuspended);
    return jdbc
        .sql(
            """
            SELECT coalesce(f.oldest_change_at, c.started_at) AS oldest_at, c.started_at,
                c.settings_version, c.merge_bytes, c.bytes_billed, c.changes, f.placement,
                r.bytes_hidden, r.inserted, r.updated + r.deleted AS changed,
                (SELECT coalesce(sum(bytes_billed), 0) FROM run v
                 WHERE v.table_id = r.table_id AND v.kind = 'LIVE_VIEW' AND v.id < r.id AND v.id > (
                   SELECT coalesce(max(id), 0) FROM run WHERE table_id = r.table_id
                     AND kind = 'FLUSH' AND state = 'DONE' AND id < r.id)) AS view_bytes
            FROM run_cost c JOIN flush f USING (run_id) JOIN run r ON r.id = run_id
            WHERE c.table_id = ? AND c.kind = 'FLUSH' AND c.state = 'DONE'
            ORDER BY run_id DESC LIMIT ?
            """)
        .params(table.id(), LATEST_MERGES)
        .query(
            (row, index) ->
                new RecentMerge(
                    row.getTimestamp("oldest_at").toInstant(),
                    row.getTimestamp("started_at").toInstant(),
                    versions.getOrDefault(row.getLong("settings_version"), present),
                    row.getBoolean("bytes_hidden")
                        ? null
                        : new RecentMerge.Bill(
                            row.getLong("merge_bytes"),
                            row.getLong("bytes_billed"),
                            row.getLong("view_bytes")),
                    row.getLong("changes"),
                    row.getLong("inserted"),
                    row.getLong("changed"),
                    StoredJson.read(row.getString("placement"), Placement.class)))
        .list()
        .stream()
        .filter(merge -> merge.placement().keys() > 0)
        .takeWhile(
            merge ->
                Objects.equals(merge.placement().partitioning(), live.definition().partitioning()))
        .toList();
  }
}
