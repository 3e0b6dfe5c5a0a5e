package dev.lopper.bigquery.sql;

import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import dev.lopper.schema.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The statements that copy a table into one that is partitioned another way, and swap them. */
public record RepartitionSql(TableDefinition old, TableDefinition copy) {
  /** What {@link #mismatches} gives. */
  public static final Columns MISMATCHES = Columns.of(List.of(Column.of("total", Type.INT64)));

  /** The rows that belong in some of the copy's partitions, or with null all rows. */
  public String select(@Nullable PartitionSet partitions) {
    AliasedTable rows = AliasedTable.target(old);
    return "SELECT %s\nFROM %s%s"
        .formatted(
            rows.columns(names()),
            rows.from(),
            AliasedTable.where(
                Stream.of(
                    rows.filter(null),
                    rows.partitionedBy(copy.partitioning()).filter(partitions))));
  }

  public String insert(@Nullable PartitionSet partitions) {
    return "INSERT INTO %s %s\n%s"
        .formatted(
            Sql.name(copy.name()),
            Sql.list(names().stream().map(Sql::name).toList()),
            select(partitions));
  }

  /**
   * Counts the rows, told apart by all their values, that one table has more often than the other.
   */
  public String mismatches() {
    return """
        SELECT COUNT(*) AS total FROM (SELECT SUM(B.weight) AS balance FROM (
          %s
          UNION ALL
          %s) AS B
        GROUP BY B.digest) AS M
        WHERE M.balance != 0"""
        .formatted(weighed(old, 1), weighed(copy, -1));
  }

  // A digest of the text, because JSON and GEOGRAPHY cannot be grouped and collations hide case.
  private static String weighed(TableDefinition table, int weight) {
    AliasedTable rows = AliasedTable.target(table);
    List<String> values = new ArrayList<>();
    for (Column column : table.columns()) {
      String value = rows.column(column.name());
      values.add(value + " AS v" + values.size());
      if (column.type() == Type.JSON && !column.repeated()) {
        // As text, NULL and JSON's null are alike.
        values.add(value + " IS NULL AS v" + values.size());
      }
    }
    return "SELECT MD5(TO_JSON_STRING(STRUCT%s)) AS digest, %d AS weight FROM %s"
        .formatted(Sql.list(values), weight, rows.scan(null));
  }

  public static String rename(TableName from, TableName to) {
    return "ALTER TABLE " + Sql.name(from) + " RENAME TO " + Sql.name(to.table());
  }

  private List<String> names() {
    return old.columns().stream().map(Column::name).toList();
  }
}
