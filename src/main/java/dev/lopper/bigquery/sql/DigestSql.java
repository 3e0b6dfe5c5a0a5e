package dev.lopper.bigquery.sql;

import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.MetadataColumns;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.Type;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The query that digests each partition of a target. It writes each row as text, hashes that, and
 * adds up the hashes. A sum ignores the order of rows, and unlike XOR does not lose a pair of them.
 *
 * <p>{@link dev.lopper.bigquery.RowHasher} writes the same text in Java, so change both together.
 * NULL is the empty text, which no value is. Text and bytes are hashed first, so that no value can
 * hold a separator.
 */
public record DigestSql(
    TableDefinition target, List<Column> columns, List<String> key, MetadataColumns metadata) {
  /** How many bytes of a row's hash each sum takes. A NUMERIC holds a trillion such terms. */
  public static final int BYTES_PER_SUM = 7;

  /** A partition's ordinal, its live and its softly deleted rows, and the two sums. */
  public static final Columns RESULT =
      Columns.of(
          List.of(
              Column.of("ordinal", Type.INT64),
              Column.of("total", Type.INT64),
              Column.of("deleted", Type.INT64),
              Column.of("high", Type.NUMERIC),
              Column.of("low", Type.NUMERIC)));

  /** BigQuery redraws a shape as it stores it, so its text cannot be foretold. */
  public static boolean supports(Column column) {
    return column.type() != Type.GEOGRAPHY
        && column.fields().stream().allMatch(DigestSql::supports);
  }

  /** A key that ignores case keeps the spelling that the target saw first. */
  public static boolean foldsCase(Column column, List<String> key) {
    return column.traits().ignoresCase() && key.stream().anyMatch(column::named);
  }

  /** With no partitioning, all rows are in the NULL partition. */
  public String byPartition(@Nullable Partitioning by) {
    AliasedTable rows = AliasedTable.target(target, metadata);
    String hash =
        hashed(
            joined(
                columns,
                column -> {
                  String value = rows.column(column.name());
                  return foldsCase(column, key) ? "LOWER(" + value + ")" : value;
                },
                0));
    return """
        SELECT D.ordinal, COUNT(D.digest) AS total, COUNTIF(D.digest IS NULL) AS deleted,
          %s AS high,
          %s AS low
        FROM (SELECT %s AS ordinal,
        %s AS digest
        FROM %s) AS D
        GROUP BY D.ordinal"""
        .formatted(
            sum(0),
            sum(1),
            rows.partitionedBy(by).ordinal(),
            rows.softDeletes()
                .alive()
                .map(alive -> "IF(%s, %s, NULL)".formatted(alive, hash))
                .orElse(hash),
            rows.scan(null));
  }

  private static String sum(int part) {
    int digits = 2 * BYTES_PER_SUM;
    return "IFNULL(SUM(CAST(CAST(CONCAT('0x', SUBSTR(D.digest, %d, %d)) AS INT64) AS NUMERIC)), 0)"
        .formatted(1 + part * digits, digits);
  }

  private String joined(List<Column> fields, Function<Column, String> value, int depth) {
    return fields.stream()
        .map(field -> "\n  " + text(field, value.apply(field), depth))
        .collect(Collectors.joining(",", "ARRAY_TO_STRING([", "], ',', '')"));
  }

  private String text(Column column, String value, int depth) {
    if (column.repeated()) {
      return array(column.withMode(Column.Mode.REQUIRED), value, depth);
    }
    return switch (column.type()) {
      case BOOL, INT64, NUMERIC, BIGNUMERIC, DATE -> "CAST(" + value + " AS STRING)";
      // A cast is only approximate, while 17 digits tell any two doubles apart.
      case FLOAT64 ->
          "CASE WHEN %1$s = 0 THEN '0' WHEN IS_NAN(%1$s) THEN 'nan' ELSE FORMAT('%%.16e', %1$s) END"
              .formatted(value);
      case STRING, BYTES -> hashed(value);
      case JSON -> unlessNull(value, hashed("TO_JSON_STRING(" + value + ")"));
      case TIMESTAMP -> "CAST(UNIX_MICROS(" + value + ") AS STRING)";
      case DATETIME -> as(Type.TIMESTAMP, "TIMESTAMP(" + value + ", 'UTC')");
      case TIME -> as(Type.DATETIME, "DATETIME(DATE '1970-01-01', " + value + ")");
      case INTERVAL -> interval(value);
      case RANGE -> range(Objects.requireNonNullElse(column.traits().rangeOf(), Type.DATE), value);
      case STRUCT ->
          unlessNull(
              value,
              "CONCAT('(', %s, ')')"
                  .formatted(
                      joined(
                          column.fields(), field -> value + "." + Sql.name(field.name()), depth)));
      case GEOGRAPHY -> throw new IllegalArgumentException("Cannot digest " + column.name());
    };
  }

  private String as(Type type, String value) {
    return text(Column.of("", type), value, 0);
  }

  /** BigQuery stores a NULL array as an empty one, and no NULL element. */
  private String array(Column element, String value, int depth) {
    String item = Column.OWN_PREFIX + "item" + depth;
    String position = Column.OWN_PREFIX + "position" + depth;
    return "CONCAT('[', IFNULL((SELECT STRING_AGG(%s, ',' ORDER BY %s) FROM UNNEST(%s) AS %s WITH OFFSET AS %s), ''), ']')"
        .formatted(text(element, item, depth + 1), position, value, item, position);
  }

  private static String interval(String value) {
    return """
        CONCAT(CAST(EXTRACT(YEAR FROM %1$s) * 12 + EXTRACT(MONTH FROM %1$s) AS STRING), ' ',
            CAST(EXTRACT(DAY FROM %1$s) AS STRING), ' ',
            CAST(EXTRACT(HOUR FROM %1$s) * 3600000000 + EXTRACT(MINUTE FROM %1$s) * 60000000
              + EXTRACT(SECOND FROM %1$s) * 1000000 + EXTRACT(MICROSECOND FROM %1$s) AS STRING))"""
        .formatted(value);
  }

  private String range(Type element, String value) {
    return unlessNull(
        value,
        "CONCAT(IFNULL(%s, ''), '/', IFNULL(%s, ''))"
            .formatted(
                as(element, "RANGE_START(" + value + ")"),
                as(element, "RANGE_END(" + value + ")")));
  }

  private static String hashed(String value) {
    return "TO_HEX(SHA256(" + value + "))";
  }

  private static String unlessNull(String value, String text) {
    return "IF(%s IS NULL, NULL, %s)".formatted(value, text);
  }
}
