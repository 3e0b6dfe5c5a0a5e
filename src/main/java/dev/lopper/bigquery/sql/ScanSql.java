package dev.lopper.bigquery.sql;

import dev.lopper.schema.Column;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.TableDefinition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A read of some columns: made for dry runs, which give their size. */
public final class ScanSql {
  private ScanSql() {}

  public static String of(TableDefinition table, List<Column> columns) {
    return of(table, columns.stream().map(Column::name).toList(), null);
  }

  /** Reads these partitions whole, or with null the table. */
  public static String allColumns(TableDefinition table, @Nullable PartitionSet partitions) {
    return "SELECT * FROM " + AliasedTable.target(table).scan(partitions);
  }

  /** Names the table, and is free because it reads nothing. */
  public static String nothing(TableDefinition table) {
    return "SELECT 1 FROM " + AliasedTable.target(table).scan(null) + " LIMIT 0";
  }

  public static String of(
      TableDefinition table, List<String> columns, @Nullable PartitionSet partitions) {
    AliasedTable rows = AliasedTable.target(table);
    return "SELECT " + rows.columns(columns) + " FROM " + rows.scan(partitions);
  }
}
