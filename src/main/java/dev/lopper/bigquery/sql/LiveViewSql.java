package dev.lopper.bigquery.sql;

import dev.lopper.change.Row;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.MetadataColumns;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * The view that shows a target as if its recent changes were merged: the target's rows that stay,
 * and then those that replace the others. Each key is on one side only, whatever the target holds
 * of it. The target's partition column is passed on bare, so a filter on it prunes the target.
 */
public final class LiveViewSql {
  private final StagedJoin join;

  public LiveViewSql(TableDefinition target, List<String> key, TableName recent) {
    this.join =
        new StagedJoin(
            target,
            key,
            MetadataColumns.NONE,
            new Staging(Columns.of(target.columns()), Staging.Kind.RECENT),
            recent);
  }

  /** The view while there is nothing to add. It survives any change of the target's columns. */
  public static String targetAlone(TableName target) {
    return "SELECT * FROM " + Sql.name(target);
  }

  public TableDefinition recentTable() {
    return join.stagingDefinition();
  }

  /** A row to load into that table. */
  public Row row(RecentRow recent) {
    return join.staging().recent(recent);
  }

  public String view() {
    String action = join.inStaging(Staging.ACTION);
    return "SELECT\n  %s\nFROM %s\nLEFT JOIN %s ON %s\nWHERE %s IS NULL OR %s = %d\nUNION ALL\nSELECT\n  %s\nFROM %s\nWHERE %s = %d"
        .formatted(
            list(this::amended),
            join.inTarget().from(),
            join.stagedRows(),
            join.keysMatch(),
            action,
            action,
            RecentRow.Action.AMEND.code(),
            list(join::stagedValue),
            join.stagedRows(),
            action,
            RecentRow.Action.REPLACE.code());
  }

  private String list(Function<Column, String> value) {
    return join.target().columns().stream()
        .map(column -> value.apply(column) + " AS " + Sql.name(column.name()))
        .collect(Collectors.joining(",\n  "));
  }

  private String amended(Column column) {
    String stored = join.inTarget().column(column.name());
    Partitioning partitioning = join.target().partitioning();
    if (join.key().stream().anyMatch(column::named)
        || (partitioning != null && column.named(partitioning.column()))) {
      return stored;
    }
    String value = join.stagedValue(column);
    if (column.named(Column.DELETED_AT.name())) {
      // A second delete leaves the first one's time.
      value = "IF(%1$s IS NULL, NULL, COALESCE(%2$s, %1$s))".formatted(value, stored);
    }
    return "IF(SUBSTR(%s, %d, 1) = '%s', %s, %s)"
        .formatted(
            join.inStaging(Staging.SENT),
            join.staging().source().indexOf(column.name()) + 1,
            Staging.YES,
            value,
            stored);
  }
}
