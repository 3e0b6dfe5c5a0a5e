package dev.lopper.sandbox.store;

import static java.util.stream.Collectors.joining;

import dev.lopper.sandbox.model.DuckSql;
import dev.lopper.sandbox.model.PartitionSpec;
import dev.lopper.sandbox.model.SqlType;
import dev.lopper.sandbox.model.Table;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** A table's totals by partition, so that metering never reads rows. Unpartitioned is one. */
public record Partitions(Session session, Table table) {
  private static final long NONE = Integer.MIN_VALUE;

  /** Those that hold rows and have not expired, in order. */
  public List<PartitionTotals> live() {
    return session.catalog().find(table.id()).stream()
        .flatMap(entry -> entry.partitions().stream())
        .filter(partition -> !hasExpired(partition.number()))
        .toList();
  }

  boolean hasExpired(long number) {
    PartitionSpec partitioning = table.partitioning();
    return partitioning != null && number >= 0 && number < partitioning.firstLive();
  }

  /** The live partitions whose bounds, {@code lo} and {@code hi}, pass a test. */
  public List<PartitionTotals> passing(String test) {
    PartitionSpec partitioning = table.partitioning();
    if (partitioning == null) {
      return live();
    }
    List<PartitionTotals> live = live();
    List<Long> numbers = live.stream().map(PartitionTotals::number).toList();
    String bounds =
        "SELECT k, %s FROM unnest('%s'::BIGINT[]) AS ordinary(k)"
            .formatted(partitioning.boundsSql(), numbers.stream().filter(k -> k >= 0).toList());
    if (numbers.contains(PartitionSpec.UNPARTITIONED)) {
      bounds +=
          " UNION ALL SELECT %d, * FROM (VALUES %s)"
              .formatted(PartitionSpec.UNPARTITIONED, partitioning.outliersSql());
    }
    if (numbers.contains(PartitionSpec.NULL)) {
      bounds += " UNION ALL SELECT %d, NULL, NULL".formatted(PartitionSpec.NULL);
    }
    // As a filter, a test of thousands of terms would take minutes to plan.
    String query = "SELECT CASE WHEN %s THEN k ELSE %d END FROM (%s)".formatted(test, NONE, bounds);
    Set<Long> passed = new HashSet<>(session.numbers(query));
    return live.stream().filter(partition -> passed.contains(partition.number())).toList();
  }

  /** The totals of some stored rows, times {@code sign}. */
  List<PartitionTotals> measure(String rows, int sign) {
    int width = table.fields().size();
    long now = System.currentTimeMillis();
    String sums = DuckSql.join(width, i -> total(table.fields().get(i).type(), "c" + i));
    return session.query(
        "SELECT %s, count(*), %s FROM %s%s"
            .formatted(
                table.partitionSql(),
                sums,
                rows,
                table.partitioning() == null ? " HAVING count(*) > 0" : " GROUP BY 1"),
        row -> {
          List<Long> bytes = new ArrayList<>();
          for (int i = 0; i < width; i++) {
            bytes.add(sign * row.getLong(i + 3));
          }
          return new PartitionTotals(row.getLong(1), sign * row.getLong(2), bytes, now);
        });
  }

  /** SQL for a column's logical size. */
  private static String total(SqlType type, String column) {
    String size = size(type, column);
    return switch (type.kind()) {
      case STRING, BYTES, JSON, GEOGRAPHY -> "sum(" + size + ")";
      case ARRAY, STRUCT -> "sum(" + bytes(type, column) + ")";
      default -> size + " * count(" + column + ")";
    };
  }

  private static String bytes(SqlType type, String sql) {
    return "(CASE WHEN " + sql + " IS NULL THEN 0 ELSE " + size(type, sql) + " END)";
  }

  /** SQL for the logical size of a value that is not NULL. */
  private static String size(SqlType type, String sql) {
    return switch (type.kind()) {
      case BOOL -> "1";
      case INT64, FLOAT64, DATE, DATETIME, TIME, TIMESTAMP, NULL -> "8";
      case NUMERIC, INTERVAL, RANGE -> "16";
      case BIGNUMERIC -> "32";
      case STRING -> "2 + strlen(" + sql + ")";
      case BYTES -> "2 + octet_length(" + sql + ")";
      case JSON -> "json_bytes(" + sql + ")";
      case GEOGRAPHY -> "16 + 24 * len(regexp_extract_all(" + sql + ", '\\d -?\\d'))";
      case ARRAY ->
          "coalesce(list_sum(" + DuckSql.each(sql, e -> bytes(type.element(), e)) + "), 0)";
      case STRUCT ->
          IntStream.range(0, type.fields().size())
              .mapToObj(i -> bytes(type.fields().get(i).type(), DuckSql.field(sql, i)))
              .collect(joining(" + "));
    };
  }
}
