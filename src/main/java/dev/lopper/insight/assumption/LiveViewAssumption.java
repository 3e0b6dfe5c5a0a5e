package dev.lopper.insight.assumption;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.Catalog;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.bigquery.JsonLines;
import dev.lopper.bigquery.ScratchDataset;
import dev.lopper.bigquery.ScratchDataset.Sent;
import dev.lopper.bigquery.sql.LiveViewSql;
import dev.lopper.bigquery.sql.RecentRow;
import dev.lopper.bigquery.sql.Sql;
import dev.lopper.change.Row;
import dev.lopper.schema.Columns;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import dev.lopper.schema.Value;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Google documents that a filter passes into a view, but not how far into a join and a UNION ALL.
 */
final class LiveViewAssumption {
  static final Assumption PRUNES =
      new Assumption(
          "live_view_prunes",
          "A filter on the partition column prunes through the live view, and require_partition_filter holds there",
          "Queries of a live view may read the whole table, or be refused. Leave liveView off.",
          5,
          LiveViewAssumption::prunes);

  private static final SampleTable DAILY = SampleTable.BY_TIMESTAMP;

  private LiveViewAssumption() {}

  private static Observation prunes(Probe probe) {
    probe.run(DAILY.create(true));
    TableName target = probe.table();
    TableName view = target.sibling(target.table() + "_view");
    TableDefinition definition = probe.metadata().definition();
    LiveViewSql sql =
        new LiveViewSql(definition, List.of("k"), target.sibling(target.table() + "_recent"));
    Catalog catalog = probe.client().catalog();
    catalog.createExpiring(
        sql.recentTable(), probe.metadata().createdAt().plus(ScratchDataset.TABLE_LIFETIME));
    Probe.succeeded(
        probe.load(sql.recentTable().name(), recentChanges(sql, Columns.of(definition.columns()))));
    try {
      catalog.putView(view, sql.view());
    } catch (BigQueryFailureException refusal) {
      return new Observation(
          AssumptionVerdict.FAILS,
          "the view was refused",
          refusal.unless(FailureKind.INVALID).detail());
    }

    String all = "SELECT t.k, t.p, t.v, t.unread FROM " + Sql.name(view) + " AS t";
    Sent filtered = probe.attempt(all + " WHERE " + DAILY.range(0, 1));
    if (Probe.lacksFilter(filtered)) {
      return Observation.of(false, "a query with a filter was refused for lack of one");
    }
    if (!Probe.lacksFilter(probe.attempt(all))) {
      return Observation.of(false, "a query without a filter passed");
    }
    long read = Probe.bytesRead(filtered.status());
    return Observation.ofBytes(read < SampleTable.BYTES / 100, read, SampleTable.BYTES);
  }

  /** One of each kind, so that BigQuery can leave out no part of the view. */
  private static byte[] recentChanges(LiveViewSql sql, Columns columns) {
    List<Row> rows = new ArrayList<>();
    for (RecentRow.Action action : RecentRow.Action.values()) {
      Value key = new Value.Scalar(Integer.toString(rows.size()));
      rows.add(
          sql.row(
              new RecentRow(
                  action,
                  Row.of(
                      columns,
                      key,
                      new Value.Scalar(SampleTable.FIRST_DAY + "T00:00:00Z"),
                      key,
                      Value.NULL))));
    }
    ByteArrayOutputStream lines = new ByteArrayOutputStream();
    try {
      JsonLines.write(rows, lines);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return lines.toByteArray();
  }
}
