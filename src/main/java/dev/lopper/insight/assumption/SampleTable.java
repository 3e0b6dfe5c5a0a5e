package dev.lopper.insight.assumption;

import java.time.LocalDate;
import java.util.function.IntFunction;

/**
 * A table of two years' partitions and a NULL one. {@code k} numbers its rows, and {@code p} is its
 * partition column.
 */
record SampleTable(String type, String value, String partitioning, IntFunction<String> start) {
  private static final int PARTITIONS = 730;
  private static final int ROWS_EACH = 10;
  private static final int TEXT_LENGTH = 100;
  static final LocalDate FIRST_DAY = LocalDate.of(2024, 1, 1);

  /** By BigQuery's sizes of values, so that no verdict on pruning depends on metadata. */
  static final long BYTES =
      ROWS_EACH
          * ((PARTITIONS + 1L) * (2 * Long.BYTES + 2 + TEXT_LENGTH) + PARTITIONS * Long.BYTES);

  static final SampleTable BY_TIMESTAMP = byDay("TIMESTAMP");
  static final SampleTable BY_DATETIME = byDay("DATETIME");
  static final SampleTable BY_INTEGER =
      new SampleTable(
          "INT64",
          "n",
          "RANGE_BUCKET(p, GENERATE_ARRAY(0, %s, 1))".formatted(PARTITIONS),
          Integer::toString);

  private static SampleTable byDay(String type) {
    return new SampleTable(
        type,
        "CAST(DATE_ADD(DATE '%s', INTERVAL n DAY) AS %s)".formatted(FIRST_DAY, type),
        "DATE(p)",
        n -> "%s '%s 00:00:00'".formatted(type, FIRST_DAY.plusDays(n)));
  }

  String create(boolean requireFilter) {
    return """
    CREATE TABLE $T PARTITION BY %1$s OPTIONS (require_partition_filter = %2$s) AS
    SELECT n * %3$s + i AS k, IF(n = %4$s, NULL, %5$s) AS p, 0 AS v, REPEAT('x', %6$s) AS unread
    FROM UNNEST(GENERATE_ARRAY(0, %4$s)) AS n, UNNEST(GENERATE_ARRAY(0, %3$s - 1)) AS i"""
        .formatted(partitioning, requireFilter, ROWS_EACH, PARTITIONS, value, TEXT_LENGTH);
  }

  /** The filter on some partitions of the alias {@code t}. */
  String range(int from, int to) {
    return "(t.p >= %s AND t.p < %s)".formatted(start.apply(from), start.apply(to));
  }

  /** Updates one row in each of the first partitions. */
  String upsert(int partitions, String predicate) {
    return """
    MERGE $T AS t
    USING (SELECT n * %s AS k, %s AS p FROM UNNEST(GENERATE_ARRAY(0, %s)) AS n) AS s
    ON t.k = s.k AND %s
    WHEN MATCHED THEN UPDATE SET v = t.v + 1
    WHEN NOT MATCHED THEN INSERT (k, p) VALUES (s.k, s.p)"""
        .formatted(ROWS_EACH, value, partitions - 1, predicate);
  }
}
