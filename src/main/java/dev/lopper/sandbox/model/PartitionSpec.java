package dev.lopper.sandbox.model;

import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** How a table is cut into partitions, which are numbered from 0 in order of value. */
public sealed interface PartitionSpec {
  long NULL = -1;
  long UNPARTITIONED = -2;
  int MAX_PARTITIONS = 10_000;

  /** The position of the partition column; -1 for ingestion time. */
  int column();

  /** SQL for the number of the partition that holds a stored row. */
  String numberSql();

  /** SQL for the least and greatest value, {@code lo} and {@code hi}, of partition {@code k}. */
  String boundsSql();

  /** SQL rows {@code (lo, hi)} for the two stretches that make up {@code __UNPARTITIONED__}. */
  String outliersSql();

  /** The ID of an ordinary partition. */
  String label(long number);

  /** Ordinary partitions before this one have expired. */
  long firstLive();

  default String storageColumn() {
    return column() < 0 ? "pt" : "c" + column();
  }

  default String id(long number) {
    if (number < 0) {
      return number == NULL ? "__NULL__" : "__UNPARTITIONED__";
    }
    return label(number);
  }

  static @Nullable PartitionSpec of(JsonNode resource, List<Field> fields) {
    if (resource.hasNonNull("timePartitioning") && resource.hasNonNull("rangePartitioning")) {
      throw ApiException.invalid("Cannot specify both time partitioning and range partitioning");
    }
    if (resource.hasNonNull("timePartitioning")) {
      return ByTime.read(resource.path("timePartitioning"), fields);
    }
    if (resource.hasNonNull("rangePartitioning")) {
      return ByRange.read(resource.path("rangePartitioning"), fields);
    }
    return null;
  }

  private static int find(List<Field> fields, String name) {
    int column = Field.indexOf(fields, name);
    if (column < 0) {
      throw ApiException.invalid(
          "The field specified for partitioning cannot be found in the schema: " + name);
    }
    return column;
  }

  /** By a time column, or by ingestion time. */
  record ByTime(int column, String unit, long expirationMillis) implements PartitionSpec {
    private static final LocalDateTime FIRST = LocalDateTime.of(1960, 1, 1, 0, 0);

    static ByTime read(JsonNode node, List<Field> fields) {
      String unit = node.hasNonNull("type") ? Json.text(node, "type") : "DAY";
      if (!List.of("HOUR", "DAY", "MONTH", "YEAR").contains(unit)) {
        throw ApiException.invalid("Invalid time partitioning type: " + unit);
      }
      String name = Json.text(node, "field");
      int column = name.isEmpty() ? -1 : find(fields, name);
      Kind kind = column < 0 ? Kind.TIMESTAMP : fields.get(column).type().kind();
      if (!kind.hasDate() || (kind == Kind.DATE && unit.equals("HOUR"))) {
        throw ApiException.invalid(
            "The field %s of type %s cannot be partitioned by %s".formatted(name, kind, unit));
      }
      return new ByTime(column, unit, Json.number(node, "expirationMs", 0));
    }

    private ChronoUnit step() {
      return ChronoUnit.valueOf(unit + "S");
    }

    @Override
    public String numberSql() {
      String number =
          switch (unit) {
            case "YEAR" -> "year(@) - 1960";
            case "MONTH" -> "(year(@) - 1960) * 12 + month(@) - 1";
            default ->
                "(epoch_us(@) + %d) // %d"
                    .formatted(
                        -FIRST.toEpochSecond(ZoneOffset.UTC) * 1_000_000,
                        step().getDuration().toMillis() * 1000);
          };
      return ("(CASE WHEN @ IS NULL THEN -1 WHEN @ < TIMESTAMP '1960-01-01'"
              + " OR @ >= TIMESTAMP '2160-01-01' THEN -2 ELSE "
              + number
              + " END)")
          .replace("@", storageColumn());
    }

    @Override
    public String boundsSql() {
      String start = "TIMESTAMP '1960-01-01' + INTERVAL 1 " + unit + " * ";
      return start + "k AS lo, " + start + "(k + 1) - INTERVAL 1 MICROSECOND AS hi";
    }

    @Override
    public String outliersSql() {
      return "(TIMESTAMP '0001-01-01', TIMESTAMP '1959-12-31 23:59:59.999999'),"
          + " (TIMESTAMP '2160-01-01', TIMESTAMP '9999-12-31 23:59:59.999999')";
    }

    @Override
    public String label(long number) {
      String pattern =
          switch (unit) {
            case "YEAR" -> "uuuu";
            case "MONTH" -> "uuuuMM";
            case "DAY" -> "uuuuMMdd";
            default -> "uuuuMMddHH";
          };
      return FIRST.plus(number, step()).format(DateTimeFormatter.ofPattern(pattern, Locale.ROOT));
    }

    @Override
    public long firstLive() {
      if (expirationMillis <= 0) {
        return 0;
      }
      Instant cutoff = Instant.now().minusMillis(expirationMillis);
      return Math.max(0, step().between(FIRST, LocalDateTime.ofInstant(cutoff, ZoneOffset.UTC)));
    }
  }

  /** By ranges of an INT64 column. */
  record ByRange(int column, long start, long end, long interval) implements PartitionSpec {
    static ByRange read(JsonNode node, List<Field> fields) {
      int column = find(fields, Json.required(node, "field"));
      if (!fields.get(column).type().is(Kind.INT64)) {
        throw ApiException.invalid("The field specified for range partitioning must be INTEGER");
      }
      JsonNode range = node.path("range");
      long start = Json.number(range, "start", 0);
      long end = Json.number(range, "end", 0);
      long interval = Json.number(range, "interval", 0);
      if (interval <= 0 || end <= start) {
        throw ApiException.invalid("Range partitioning needs start < end and a positive interval");
      }
      BigInteger widest = BigInteger.valueOf(interval).multiply(BigInteger.valueOf(MAX_PARTITIONS));
      if (BigInteger.valueOf(end).subtract(BigInteger.valueOf(start)).compareTo(widest) > 0) {
        throw ApiException.invalid(
            "Too many ranges in range partitioning, allowed " + MAX_PARTITIONS);
      }
      return new ByRange(column, start, end, interval);
    }

    @Override
    public String numberSql() {
      return ("(CASE WHEN @ IS NULL THEN -1 WHEN @ < %d OR @ >= %d THEN -2"
              + " ELSE CAST((@::HUGEINT - (%d)) // %d AS BIGINT) END)")
          .formatted(start, end, start, interval)
          .replace("@", storageColumn());
    }

    @Override
    public String boundsSql() {
      return "%d + k::HUGEINT * %d AS lo, least(%d + (k::HUGEINT + 1) * %d, %d) - 1 AS hi"
          .formatted(start, interval, start, interval, end);
    }

    @Override
    public String outliersSql() {
      String above = "(%d, %d)".formatted(end, Long.MAX_VALUE);
      return start == Long.MIN_VALUE
          ? above
          : "(%d, %d), %s".formatted(Long.MIN_VALUE, start - 1, above);
    }

    @Override
    public String label(long number) {
      return Long.toString(start + number * interval);
    }

    @Override
    public long firstLive() {
      return 0;
    }
  }
}
