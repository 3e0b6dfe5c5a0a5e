package dev.lopper.bigquery.sql;

import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.MetadataColumns;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import dev.lopper.schema.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The statements that find the keys with several rows, and leave one row of each. */
public final class DuplicateSql {
  public static final Column COPIES = own("copies");
  public static final Column FIRST_PARTITION = own("first_partition");
  public static final Column LAST_PARTITION = own("last_partition");
  public static final Column ALL_KEYS = own("all_keys");
  public static final Column ALL_COPIES = own("all_copies");

  /** In the table of saved rows, 1 for the row that stays in the target. */
  public static final Column RANK = own("rank");

  private static final Column INGESTED_AT =
      Column.of(Column.OWN_PREFIX + "partition_time", Type.TIMESTAMP);
  private static final String REMOVES = Column.OWN_PREFIX + "removes";

  /** Which of a key's rows stays. NULL comes last either way. */
  public record Preference(String column, boolean highest) {}

  private final TableDefinition table;
  private final List<String> key;
  private final AliasedTable target;
  private final boolean byIngestionTime;

  public DuplicateSql(TableDefinition table, List<String> key, MetadataColumns metadata) {
    this.table = table;
    this.key = key;
    this.target = AliasedTable.target(table, metadata);
    Partitioning partitioning = table.partitioning();
    this.byIngestionTime = partitioning != null && partitioning.byIngestionTime();
  }

  private static Column own(String name) {
    return Column.of(Column.OWN_PREFIX + name, Type.INT64);
  }

  /** What {@link #find} gives: the key's columns, and then the five above. */
  public Columns found() {
    List<Column> columns = new ArrayList<>(table.columns(key).list());
    columns.addAll(List.of(COPIES, FIRST_PARTITION, LAST_PARTITION, ALL_KEYS, ALL_COPIES));
    return Columns.of(columns);
  }

  /** Reads only the key and partition columns. */
  public String find(int limit) {
    String groups = Sql.alias("G", table.columns());
    return """
        SELECT %1$s.*, COUNT(*) OVER () AS %10$s, SUM(%1$s.%2$s) OVER () AS %11$s FROM (
        SELECT %3$s, COUNT(*) AS %2$s,
          MIN(%4$s) AS %5$s,
          MAX(%4$s) AS %6$s
        FROM %7$s%8$s
        GROUP BY %3$s HAVING COUNT(*) > 1) AS %1$s
        ORDER BY %1$s.%2$s DESC LIMIT %9$d"""
        .formatted(
            groups,
            COPIES.name(),
            target.columns(key),
            target.ordinal(),
            FIRST_PARTITION.name(),
            LAST_PARTITION.name(),
            target.from(),
            keyedRows(null),
            limit,
            ALL_KEYS.name(),
            ALL_COPIES.name());
  }

  /** Gives {@link CountSql#RESULT} for the rows that share their key. */
  public String count() {
    return count(DuplicateRanking.byRule(null));
  }

  /** The same for the keys that a ranking settles. */
  public String count(DuplicateRanking ranking) {
    String join = ranking.onlySourceKeys() ? ranking.join() : "";
    return CountSql.grouped(target, target.from() + join + keyedRows(null) + sharingTheirKey());
  }

  /** The table that {@link #save} fills, for people to query. */
  public TableDefinition savedRows(TableName name) {
    List<Column> columns = new ArrayList<>();
    table.columns().forEach(column -> columns.add(column.optional()));
    if (byIngestionTime) {
      columns.add(INGESTED_AT);
    }
    columns.add(RANK);
    return TableDefinition.unpartitioned(name, columns);
  }

  /** Copies and ranks every row that shares its key. The partitions must hold all of them. */
  public String save(TableName saved, @Nullable PartitionSet partitions, DuplicateRanking ranking) {
    return "INSERT INTO %s %s\n%s"
        .formatted(
            Sql.name(saved),
            Sql.list(savedRows(saved).columns().stream().map(c -> Sql.name(c.name())).toList()),
            ranked(partitions, ranking));
  }

  /** Gives these columns and {@link #RANK} for the first rows that {@link #save} would copy. */
  public String preview(
      List<String> columns,
      @Nullable PartitionSet partitions,
      DuplicateRanking ranking,
      int limit) {
    AliasedTable rows = new AliasedTable(table, Sql.alias("G", table.columns()));
    return "SELECT %1$s, %2$s FROM (\n%3$s) AS %4$s\nORDER BY %5$s, %2$s LIMIT %6$d"
        .formatted(
            rows.columns(columns),
            rows.column(RANK.name()),
            ranked(partitions, ranking),
            rows.alias(),
            rows.keyTerms(key),
            limit);
  }

  private String ranked(@Nullable PartitionSet partitions, DuplicateRanking ranking) {
    List<String> stored = storedNames(Partitioning.INGESTION_TIME);
    return "SELECT %s%s,\n  ROW_NUMBER() OVER (%s ORDER BY %s) AS %s\nFROM %s%s%s%s"
        .formatted(
            target.columns(stored),
            byIngestionTime ? " AS " + INGESTED_AT.name() : "",
            target.perKey(key),
            ranking.order(target, stored),
            RANK.name(),
            target.from(),
            ranking.join(),
            keyedRows(partitions),
            sharingTheirKey());
  }

  /** Gives {@link CountSql#RESULT} for the rows that {@link #keepFirst} puts back. */
  public String countFirst(TableName saved, DuplicateRanking ranking) {
    return CountSql.grouped(copies(saved), firstRows(saved, ranking));
  }

  /**
   * Deletes the saved keys' rows in some partitions, and puts back those ranked first. Rows that
   * are alike in every column cannot be told apart in any other way.
   */
  public String keepFirst(
      TableName saved, @Nullable PartitionSet partitions, DuplicateRanking ranking) {
    AliasedTable copies = copies(saved);
    return """
        MERGE INTO %1$s
        USING (SELECT %2$s.*, %3$s FROM %4$s
          CROSS JOIN UNNEST([TRUE, FALSE]) AS %3$s) AS %2$s
        ON %5$s AND %2$s.%3$s%6$s
        WHEN MATCHED THEN DELETE
        WHEN NOT MATCHED AND NOT %2$s.%3$s%7$s THEN
          INSERT %8$s
          VALUES (%9$s)"""
        .formatted(
            target.from(),
            copies.alias(),
            REMOVES,
            firstRows(saved, ranking),
            key.stream()
                .map(name -> target.column(name) + " = " + copies.column(name))
                .collect(Collectors.joining(" AND ")),
            AliasedTable.and(target.filter(partitions)),
            AliasedTable.and(copies.filter(partitions)),
            Sql.list(storedNames(Partitioning.INGESTION_TIME).stream().map(Sql::name).toList()),
            storedNames(INGESTED_AT.name()).stream()
                .map(name -> target.synced().getOrDefault(Sql.name(name), copies.column(name)))
                .collect(Collectors.joining(", ")));
  }

  /** The saved rows, partitioned as the target is. */
  private AliasedTable copies(TableName saved) {
    Partitioning by = table.partitioning();
    return new AliasedTable(savedRows(saved), Sql.alias("S", table.columns()))
        .partitionedBy(
            by != null && byIngestionTime
                ? new Partitioning(INGESTED_AT.name(), by.type(), by.granularity(), null)
                : by);
  }

  /** A FROM item. A column that only the target has gets the best-ranked value that there is. */
  private String firstRows(TableName saved, DuplicateRanking ranking) {
    AliasedTable copies = copies(saved);
    String values =
        copies.table().columns().stream()
            .map(c -> ranking.targetOnly(c) ? firstValue(copies, c) : copies.column(c.name()))
            .collect(Collectors.joining(", "));
    return "(SELECT * FROM (SELECT %1$s FROM %2$s) AS %3$s\n  WHERE %4$s = 1) AS %3$s"
        .formatted(values, copies.from(), copies.alias(), copies.column(RANK.name()));
  }

  private String firstValue(AliasedTable copies, Column column) {
    String value = copies.column(column.name());
    return "FIRST_VALUE(%s) OVER (%s ORDER BY %s, %s) AS %s"
        .formatted(
            value,
            copies.perKey(key),
            column.repeated() ? "IFNULL(ARRAY_LENGTH(" + value + "), 0) = 0" : value + " IS NULL",
            copies.column(RANK.name()),
            Sql.name(column.name()));
  }

  private List<String> storedNames(String ingestionTime) {
    return Stream.concat(
            table.columns().stream().map(Column::name),
            byIngestionTime ? Stream.of(ingestionTime) : Stream.empty())
        .toList();
  }

  // A NULL key matches nothing, not even another.
  private String keyedRows(@Nullable PartitionSet partitions) {
    return AliasedTable.where(
        Stream.concat(
            Stream.of(target.filter(partitions)),
            key.stream().map(name -> Optional.of(matchable(name)))));
  }

  // Nor does NaN, or a STRUCT with a NULL field: keepFirst would add a row and remove none.
  private String matchable(String name) {
    Type type = table.column(name).orElseThrow().type();
    String value = target.column(name);
    return value + (type == Type.FLOAT64 || type == Type.STRUCT ? " = " + value : " IS NOT NULL");
  }

  private String sharingTheirKey() {
    return "\nQUALIFY COUNT(*) OVER (" + target.perKey(key) + ") > 1";
  }
}
