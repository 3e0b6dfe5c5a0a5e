package dev.lopper.bigquery.sql;

import dev.lopper.schema.Granularity;
import dev.lopper.schema.IntegerRange;
import dev.lopper.schema.MetadataColumns;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.Type;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table under an alias, and the expressions that bulk statements make of its columns. */
record AliasedTable(TableDefinition table, String alias, MetadataColumns metadata) {
  AliasedTable(TableDefinition table, String alias) {
    this(table, alias, MetadataColumns.NONE);
  }

  /** For a statement that writes rows, or tells the live ones from the softly deleted. */
  static AliasedTable target(TableDefinition table, MetadataColumns metadata) {
    return new AliasedTable(table, Sql.alias("T", table.columns()), metadata.in(table));
  }

  static AliasedTable target(TableDefinition table) {
    return new AliasedTable(table, Sql.alias("T", table.columns()));
  }

  /** The same rows, as if the table were partitioned another way. */
  AliasedTable partitionedBy(@Nullable Partitioning partitioning) {
    return new AliasedTable(
        new TableDefinition(table.name(), table.columns(), partitioning, List.of(), null, false),
        alias);
  }

  String from() {
    return Sql.name(table.name()) + " AS " + alias;
  }

  String column(String name) {
    return alias + "." + (name.equals(Partitioning.INGESTION_TIME) ? name : Sql.name(name));
  }

  String columns(List<String> names) {
    return names.stream().map(this::column).collect(Collectors.joining(", "));
  }

  Optional<String> filter(@Nullable PartitionSet partitions) {
    return PartitionFilter.of(table, alias, partitions);
  }

  SoftDeleteSql softDeletes() {
    return new SoftDeleteSql(this);
  }

  /**
   * What every write gives the metadata columns, by their quoted names.
   *
   * @param committedAt null for a write that no change with a known time has caused
   * @param deleted whether the row ends deleted softly
   */
  Map<String, String> metadataValues(@Nullable String committedAt, String deleted) {
    Map<String, String> values = new LinkedHashMap<>(synced());
    if (metadata.committedAt() != null) {
      values.put(
          Sql.name(metadata.committedAt()), Objects.requireNonNullElse(committedAt, Sql.NOW));
    }
    if (metadata.deleted() != null) {
      values.put(Sql.name(metadata.deleted()), deleted);
    }
    return values;
  }

  /** The same for a write that leaves the row as the source's last change made it. */
  Map<String, String> synced() {
    return metadata.syncedAt() == null ? Map.of() : Map.of(Sql.name(metadata.syncedAt()), Sql.NOW);
  }

  /** A FROM item and its WHERE clause, for some partitions or with null for all. */
  String scan(@Nullable PartitionSet partitions) {
    return from() + where(Stream.of(filter(partitions)));
  }

  /** The same without the softly deleted rows. */
  String scanAlive(@Nullable PartitionSet partitions) {
    return from() + where(Stream.of(filter(partitions), softDeletes().alive()));
  }

  /** A window with one key's rows. */
  String perKey(List<String> key) {
    return "PARTITION BY " + keyTerms(key);
  }

  /** Windows cannot be partitioned by a FLOAT64 or a STRUCT, nor rows ordered by a STRUCT. */
  String keyTerms(List<String> key) {
    return key.stream()
        .map(name -> table.column(name).orElseThrow())
        .map(
            part ->
                part.type() == Type.FLOAT64 || part.type() == Type.STRUCT
                    ? "TO_JSON_STRING(" + column(part.name()) + ")"
                    : column(part.name()))
        .collect(Collectors.joining(", "));
  }

  /** The ordinal of a row's {@link Partition}. An unpartitioned table is all NULL partition. */
  String ordinal() {
    Partitioning partitioning = table.partitioning();
    if (partitioning == null) {
      return Integer.toString(Partition.NULL.ordinal());
    }
    String value = column(partitioning.column());
    return "CASE WHEN %s IS NULL THEN %d WHEN %s < %s OR %s >= %s THEN %d ELSE %s END"
        .formatted(
            value,
            Partition.NULL.ordinal(),
            value,
            Sql.lowerBound(partitioning, 0),
            value,
            Sql.lowerBound(partitioning, partitioning.count()),
            Partition.UNPARTITIONED.ordinal(),
            stepsFromFirst(partitioning, value));
  }

  private static String stepsFromFirst(Partitioning partitioning, String value) {
    IntegerRange range = partitioning.range();
    if (range != null) {
      String steps = "DIV(%s - (%s), " + range.interval() + ")";
      if (range.end() - range.start() > 0) {
        return steps.formatted(value, range.start());
      }
      // The range is wider than the largest INT64, so each half counts from its own start.
      int half = partitioning.count() / 2;
      String middle = Sql.lowerBound(partitioning, half);
      return "IF(%s < %s, %s, %d + %s)"
          .formatted(
              value,
              middle,
              steps.formatted(value, range.start()),
              half,
              steps.formatted(value, middle));
    }
    Granularity granularity = Objects.requireNonNull(partitioning.granularity());
    if (granularity == Granularity.HOURLY) {
      return "%s_DIFF(%s, %s, HOUR)"
          .formatted(partitioning.type(), value, Sql.lowerBound(partitioning, 0));
    }
    return "DATE_DIFF(%s, %s, %s)"
        .formatted(
            partitioning.type() == Type.DATE ? value : "DATE(" + value + ")",
            Sql.literal(
                Type.DATE,
                Partitioning.byTime(partitioning.column(), Type.DATE, granularity).lowerBound(0)),
            granularity.datePart());
  }

  /** A WHERE clause on a new line. QUALIFY and DELETE need one even if it says nothing. */
  static String where(Stream<Optional<String>> conditions) {
    List<String> present = conditions.flatMap(Optional::stream).toList();
    return "\nWHERE " + (present.isEmpty() ? "TRUE" : String.join("\n  AND ", present));
  }

  static String and(Optional<String> condition) {
    return condition.map(text -> " AND " + text).orElse("");
  }
}
