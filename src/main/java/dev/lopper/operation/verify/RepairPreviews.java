package dev.lopper.operation.verify;

import dev.lopper.bigquery.PartitionCounts;
import dev.lopper.bigquery.ResultCells;
import dev.lopper.bigquery.sql.CountSql;
import dev.lopper.bigquery.sql.DuplicateRanking;
import dev.lopper.bigquery.sql.DuplicateSql;
import dev.lopper.bigquery.sql.PartitionChunk;
import dev.lopper.change.Row;
import dev.lopper.operation.OperationPreconditions;
import dev.lopper.operation.Pricer;
import dev.lopper.run.RequestQueries;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.Value;
import dev.lopper.table.ReplicatedTable;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Shows which rows a rule would keep, by the query with which a repair ranks them. */
@Service
public class RepairPreviews {
  private static final int MAX_ROWS = 100;

  /** The first rows of duplicate keys, in the order of their keys. */
  public record RepairPreview(
      @Schema(description = "How many rows share their key, listed or not.") long totalRows,
      List<String> columns,
      List<PreviewedRow> rows) {}

  /** One row, with each value as text. */
  public record PreviewedRow(boolean stays, Map<String, @Nullable String> values) {}

  private final RequestQueries queries;
  private final Pricer pricer;

  RepairPreviews(RequestQueries queries, Pricer pricer) {
    this.queries = queries;
    this.pricer = pricer;
  }

  public RepairPreview of(ReplicatedTable table, Repairs.RepairRule rule) {
    OperationPreconditions.requireMirror(table);
    return pricer.with(
        table,
        estimator -> {
          TableDefinition target = estimator.live().definition();
          estimator.catalog().protection().requireFullAccess(target.name(), target.columns());
          return read(table, target, rule);
        });
  }

  private RepairPreview read(
      ReplicatedTable table, TableDefinition target, Repairs.RepairRule rule) {
    DuplicateSql.Preference preference = Repairs.preference(table, target, rule);
    DuplicateSql sql =
        new DuplicateSql(target, table.settings().primaryKey(), table.settings().metadata());
    List<Column> shown = shown(table, target, preference);
    List<String> names = shown.stream().map(Column::name).toList();
    PartitionCounts counts = PartitionCounts.of(query(table, sql.count(), CountSql.RESULT));
    if (counts.total() == 0) {
      return new RepairPreview(0, names, List.of());
    }
    String ranked =
        sql.preview(
            names,
            PartitionChunk.covering(counts.partitions()),
            DuplicateRanking.byRule(preference),
            MAX_ROWS);
    Columns result =
        Columns.of(Stream.concat(shown.stream(), Stream.of(DuplicateSql.RANK)).toList());
    return new RepairPreview(
        counts.total(),
        names,
        query(table, ranked, result).stream().map(row -> previewed(row, names)).toList());
  }

  /** The columns that decide come first. */
  private static List<Column> shown(
      ReplicatedTable table, TableDefinition target, DuplicateSql.@Nullable Preference preference) {
    List<String> names = new ArrayList<>(table.settings().primaryKey());
    if (preference != null) {
      names.add(preference.column());
    }
    names.add(Column.DELETED_AT.name());
    names.addAll(
        table.settings().metadata().byField().values().stream().map(Column::name).toList());
    table.settings().writtenColumns(target).list().forEach(column -> names.add(column.name()));
    return names.stream().flatMap(name -> target.column(name).stream()).distinct().toList();
  }

  private static PreviewedRow previewed(Row row, List<String> names) {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    for (String name : names) {
      Value value = row.get(name);
      values.put(name, value instanceof Value.Absent ? null : Findings.text(value));
    }
    return new PreviewedRow(new ResultCells(row).number(DuplicateSql.RANK.name()) == 1, values);
  }

  private List<Row> query(ReplicatedTable table, String sql, Columns columns) {
    return queries.query(
        table, RequestQueries.Purpose.PREVIEW, sql, columns, table.settings().maximumBytesBilled());
  }
}
