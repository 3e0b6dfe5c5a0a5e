package dev.lopper.bigquery.sql;

import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.MetadataColumns;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The queries that count rows by partition, reading little but the partition column. */
public final class CountSql {
  /** What each of them gives: a partition's ordinal, and its rows. */
  public static final Columns RESULT =
      Columns.of(List.of(Column.of("ordinal", Type.INT64), Column.of("total", Type.INT64)));

  /** Enough to tell that there are more than a table can have, besides the two special ones. */
  private static final int MAX_RESULTS = Partitioning.MAX_PER_TABLE + 3;

  private CountSql() {}

  /** Counts all of a table's rows by a partitioning, which need not be its own. */
  public static String all(TableDefinition table, @Nullable Partitioning by) {
    AliasedTable rows = AliasedTable.target(table);
    return grouped(rows.partitionedBy(by), rows.scan(null));
  }

  /** The same without the softly deleted rows. */
  public static String alive(
      TableDefinition table, MetadataColumns metadata, @Nullable Partitioning by) {
    AliasedTable rows = AliasedTable.target(table, metadata);
    return grouped(rows.partitionedBy(by), rows.scanAlive(null));
  }

  static String grouped(AliasedTable rows, String from) {
    return """
        SELECT C.ordinal, COUNT(*) AS total FROM (
        SELECT %s AS ordinal
        FROM %s) AS C
        GROUP BY C.ordinal LIMIT %d"""
        .formatted(rows.ordinal(), from, MAX_RESULTS);
  }
}
