package dev.lopper.bigquery.sql;

import dev.lopper.change.ColumnHasher;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.MetadataColumns;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import dev.lopper.schema.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The statements that replace a column's stored values by hashes. Lopper computes those and loads
 * them, since BigQuery keeps the text of every statement, and that would give the secret away.
 *
 * @param keepsHashes whether a value that looks like a hash is taken to be one
 * @param hashes a staging table of {@link #HASHES}
 */
public record HashingSql(
    TableDefinition table,
    MetadataColumns metadata,
    String column,
    boolean keepsHashes,
    TableName hashes) {
  /** What {@link #values} gives. A digest tells values apart whatever the column's collation. */
  public static final Columns VALUES =
      Columns.of(List.of(Column.of("digest", Type.STRING), Column.of("plain", Type.STRING)));

  public static final Columns HASHES =
      Columns.of(List.of(VALUES.get(0), Column.of("hashed", Type.STRING)));

  public String values() {
    return "SELECT V.digest, ANY_VALUE(V.plain) AS plain FROM (\n  SELECT %s AS digest, %s AS plain FROM %s%s) AS V\nGROUP BY V.digest"
        .formatted(
            digest(),
            value(),
            rows().from(),
            AliasedTable.where(Stream.of(rows().filter(null), Optional.of(isPlain()))));
  }

  /** Gives {@link CountSql#RESULT} for the rows that have yet to get their hashes. */
  public String count() {
    return countWithout(value(), "hashed");
  }

  /** Gives the same, before any is replaced, for the rows whose hashes were not loaded. */
  public String countMissing() {
    return countWithout(digest(), "digest");
  }

  private String countWithout(String value, String staged) {
    String match = alias() + "." + staged;
    return CountSql.grouped(
        rows(),
        "%s\nLEFT JOIN %s AS %s ON %s = %s%s"
            .formatted(
                rows().from(),
                Sql.name(hashes),
                alias(),
                value,
                match,
                AliasedTable.where(
                    Stream.of(
                        rows().filter(null),
                        Optional.of(isPlain()),
                        Optional.of(match + " IS NULL")))));
  }

  public String replace(PartitionSet partitions) {
    List<String> assignments =
        new ArrayList<>(List.of(Sql.name(column) + " = " + alias() + ".hashed"));
    assignments.addAll(Sql.assignments(rows().synced()));
    return "MERGE INTO %s\nUSING %s AS %s\nON %s = %3$s.digest%s\nWHEN MATCHED THEN UPDATE SET %s"
        .formatted(
            rows().from(),
            Sql.name(hashes),
            alias(),
            digest(),
            AliasedTable.and(rows().filter(partitions)),
            String.join(", ", assignments));
  }

  private String isPlain() {
    return value()
        + " IS NOT NULL"
        + (keepsHashes
            ? " AND NOT REGEXP_CONTAINS(%s, '%s')".formatted(value(), ColumnHasher.FORM)
            : "");
  }

  private String digest() {
    return "TO_HEX(SHA256(" + value() + "))";
  }

  private String value() {
    return rows().column(column);
  }

  private String alias() {
    return Sql.alias("S", table.columns());
  }

  private AliasedTable rows() {
    return AliasedTable.target(table, metadata);
  }
}
