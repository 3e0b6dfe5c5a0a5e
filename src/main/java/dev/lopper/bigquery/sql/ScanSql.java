package dev.lopper.bigquery.sql;

import dev.lopper.schema.Column;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A read of some columns. Most are made for dry runs, which give their size. */
public final class ScanSql {
  public static final Column ORDINAL = Column.of(Column.OWN_PREFIX + "partition", Type.INT64);

  private ScanSql() {}

  /** Gives each row's key, and then its partition's {@link #ORDINAL}. */
  public static String keys(
      TableDefinition table, List<String> key, @Nullable PartitionSet partitions) {
    AliasedTable rows = AliasedTable.target(table);
    return "SELECT %s, %s AS %s\nFROM %s"
        .formatted(
            rows.columns(key), rows.ordinal(), Sql.name(ORDINAL.name()), rows.scan(partitions));
  }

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
