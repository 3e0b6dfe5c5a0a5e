package dev.lopper.bigquery.sql;

import dev.lopper.schema.Column;
import dev.lopper.schema.MetadataColumns;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import dev.lopper.schema.Type;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** A target and a staging table, joined on the key: what every staged statement shares. */
public record StagedJoin(
    TableDefinition target,
    List<String> key,
    MetadataColumns metadata,
    Staging staging,
    TableName stagingTable) {

  public TableDefinition stagingDefinition() {
    return TableDefinition.unpartitioned(stagingTable, staging.columns().list());
  }

  /** The same staging table, with the target as it is now. */
  public StagedJoin withTarget(TableDefinition current) {
    return new StagedJoin(current, key, metadata, staging, stagingTable);
  }

  /** Whether a row says which partition it belongs in. On ingestion time it does not. */
  public boolean rowsNamePartition() {
    Partitioning partitioning = target.partitioning();
    return partitioning != null && staging.source().indexOf(partitioning.column()) >= 0;
  }

  AliasedTable inTarget() {
    return AliasedTable.target(target, metadata);
  }

  /** The staging table, partitioned as the target is if its rows say how. */
  AliasedTable inStaging() {
    AliasedTable rows = new AliasedTable(stagingDefinition(), alias());
    Partitioning by = target.partitioning();
    return by == null || !rowsNamePartition()
        ? rows
        : rows.partitionedBy(
            new Partitioning(staging.nameOf(by.column()), by.type(), by.granularity(), by.range()));
  }

  private String alias() {
    return Sql.alias("S", target.columns());
  }

  /** One of the staging table's own columns. */
  String inStaging(Column column) {
    return alias() + "." + Sql.name(column.name());
  }

  /** The staged column that holds one of the target's. */
  String stagedColumn(String name) {
    return alias() + "." + Sql.name(staging.nameOf(name));
  }

  /** A FROM item with every row that was loaded. */
  String loadedRows() {
    return staging.rowsOf(stagingTable) + " AS " + alias();
  }

  /** A FROM item with some of a merge's rows. */
  String stagedRows(RowNumbers rows) {
    return rows.equals(staging.all())
        ? stagedRows()
        : "(SELECT * FROM %s WHERE %s) AS %s"
            .formatted(
                staging.rowsOf(stagingTable),
                rows.condition(Sql.name(Staging.NUMBER.name())),
                alias());
  }

  /** A FROM item with one row for each key. */
  String stagedRows() {
    AliasedTable rows = inStaging();
    if (staging.kind() != Staging.Kind.VERSIONS) {
      return loadedRows();
    }
    return "(SELECT * FROM %s WHERE TRUE\n  QUALIFY ROW_NUMBER() OVER (%s ORDER BY %s DESC) = 1) AS %s"
        .formatted(
            loadedRows(),
            rows.perKey(key.stream().map(staging::nameOf).toList()),
            inStaging(Staging.NUMBER),
            rows.alias());
  }

  /** Leaves out the marks of absence, where there may be any. */
  Optional<String> present() {
    return staging.kind() == Staging.Kind.ROWS_OR_ABSENCE
        ? Optional.of("NOT " + inStaging(Staging.ABSENT))
        : Optional.empty();
  }

  // Keys are never NULL, so plain equality serves, and lets clustering prune.
  String keysMatch() {
    return key.stream()
        .map(name -> staging.source().find(name).orElseThrow().name())
        .map(name -> inTarget().column(name) + " = " + stagedColumn(name))
        .collect(Collectors.joining(" AND "));
  }

  /** The copied columns as the target has them now, which may have altered or dropped some. */
  List<Column> columns() {
    return staging.source().list().stream().flatMap(c -> target.column(c.name()).stream()).toList();
  }

  /** Those outside the key. */
  List<Column> valueColumns() {
    return columns().stream().filter(c -> key.stream().noneMatch(c::named)).toList();
  }

  /** Whether a row came with a column, where rows may come without. Never NULL. */
  Optional<String> sent(String name) {
    int position = staging.source().indexOf(name);
    return staging.kind() != Staging.Kind.VERSIONS || position < 0
        ? Optional.empty()
        : Optional.of(
            "IFNULL(SUBSTR(%s, %d, 1) = '%s', TRUE)"
                .formatted(inStaging(Staging.SENT), position + 1, Staging.YES));
  }

  String stagedValue(Column column) {
    Column loaded = staging.source().find(column.name()).orElseThrow();
    String value = Staging.restored(loaded, stagedColumn(column.name()));
    return loaded.type() == column.type()
        ? value
        : "CAST(%s AS %s)".formatted(value, column.type());
  }

  /** A row that came without the column leaves the stored value. */
  String updatedValue(Column column) {
    String stored = inTarget().column(column.name());
    return sent(column.name())
        .map(sent -> "IF(%s, %s, %s)".formatted(sent, stagedValue(column), stored))
        .orElse(stagedValue(column));
  }

  /** Never NULL, and true also where only the letter case or the kind of null differs. */
  String differs(Column column) {
    String unequal = unequal(column);
    return sent(column.name()).map(sent -> "(" + sent + " AND " + unequal + ")").orElse(unequal);
  }

  private String unequal(Column column) {
    String stored = inTarget().column(column.name());
    // To BigQuery, a month equals 30 days.
    boolean looselyEqual =
        column.type() == Type.STRUCT
            || column.type() == Type.INTERVAL
            || column.traits().ignoresCase();
    if (column.comparable() && !looselyEqual) {
      return stored + " IS DISTINCT FROM " + stagedValue(column);
    }
    String texts =
        "TO_JSON_STRING(%s) != TO_JSON_STRING(%s)".formatted(stored, stagedValue(column));
    return Staging.travelsAsText(column)
        ? "(%s OR (%s IS NULL) != (%s IS NULL))"
            .formatted(texts, stored, stagedColumn(column.name()))
        : texts;
  }
}
