package dev.lopper.bigquery.sql;

import dev.lopper.schema.Column;
import dev.lopper.schema.DerivedColumn;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import dev.lopper.schema.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The statements that copy a table into one with other partitions or columns, and swap them.
 *
 * @param columns the copy's, each with the old column that fills it
 * @param chunkedBy a partitioning of the old table's columns that divides its rows as the copy's
 *     will
 */
public record RepartitionSql(
    TableDefinition old,
    TableDefinition copy,
    List<DerivedColumn> columns,
    @Nullable Partitioning chunkedBy) {

  /** For a copy with the same columns. */
  public RepartitionSql(TableDefinition old, TableDefinition copy) {
    this(old, copy, DerivedColumn.unchanged(old.columns()), copy.partitioning());
  }

  /** The rows that belong in some of the copy's partitions, or with null all rows. */
  public String select(@Nullable PartitionSet partitions) {
    AliasedTable rows = AliasedTable.target(old);
    return "SELECT %s\nFROM %s%s"
        .formatted(
            filled().stream()
                .map(each -> ColumnSql.value(rows, each))
                .collect(Collectors.joining(", ")),
            rows.from(),
            AliasedTable.where(
                Stream.of(rows.filter(null), rows.partitionedBy(chunkedBy).filter(partitions))));
  }

  public String insert(@Nullable PartitionSet partitions) {
    return "INSERT INTO %s %s\n%s"
        .formatted(
            Sql.name(copy.name()),
            Sql.list(
                filled().stream()
                    .map(each -> each.column().name())
                    .map(name -> name.equals(Partitioning.INGESTION_TIME) ? name : Sql.name(name))
                    .toList()),
            select(partitions));
  }

  /**
   * Counts the rows, told apart by all their values, that one table has more often than the other.
   * It gives {@link ColumnSql#TOTAL}.
   */
  public String mismatches() {
    return """
        SELECT COUNT(*) AS total FROM (SELECT SUM(B.weight) AS balance FROM (
          %s
          UNION ALL
          %s) AS B
        GROUP BY B.digest) AS M
        WHERE M.balance != 0"""
        .formatted(
            weighed(old, filled(), 1),
            weighed(
                copy,
                DerivedColumn.unchanged(filled().stream().map(DerivedColumn::column).toList()),
                -1));
  }

  // A digest of the text, because JSON and GEOGRAPHY cannot be grouped and collations hide case.
  private static String weighed(TableDefinition table, List<DerivedColumn> columns, int weight) {
    AliasedTable rows = AliasedTable.target(table);
    List<String> values = new ArrayList<>();
    for (DerivedColumn derived : columns) {
      Column column = derived.column();
      String value = ColumnSql.value(rows, derived);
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

  private List<DerivedColumn> filled() {
    List<DerivedColumn> filled =
        new ArrayList<>(columns.stream().filter(each -> each.origin() != null).toList());
    Partitioning by = copy.partitioning();
    if (by != null && by.byIngestionTime()) {
      filled.add(new DerivedColumn(by.asColumn(), by.asColumn()));
    }
    return filled;
  }
}
