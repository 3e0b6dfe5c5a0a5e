package dev.lopper.bigquery.sql;

import dev.lopper.schema.Column;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.TableDefinition;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A read of some columns: made for dry runs, which give their size. */
public final class ScanSql {
  private ScanSql() {}

  public static String of(TableDefinition table, List<Column> columns) {
    return of(table, columns.stream().map(Column::name).toList(), null);
  }

  /** Names the table, and is free because it reads nothing. */
  public static String nothing(TableDefinition table) {
    AliasedTable rows = AliasedTable.target(table);
    return "SELECT 1 FROM %s%s LIMIT 0"
        .formatted(rows.from(), AliasedTable.where(Stream.of(rows.filter(null))));
  }

  static String of(TableDefinition table, List<String> columns, @Nullable PartitionSet partitions) {
    AliasedTable rows = AliasedTable.target(table);
    return "SELECT %s FROM %s%s"
        .formatted(
            rows.columns(columns),
            rows.from(),
            AliasedTable.where(Stream.of(rows.filter(partitions))));
  }
}
