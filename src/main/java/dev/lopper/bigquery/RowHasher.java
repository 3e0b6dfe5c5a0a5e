package dev.lopper.bigquery;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lopper.bigquery.sql.DigestSql;
import dev.lopper.schema.Column;
import dev.lopper.schema.Interval;
import dev.lopper.schema.TimeRange;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import dev.lopper.schema.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Gives the digest that {@link DigestSql} would give of a row, once BigQuery had stored it. It is
 * not thread-safe.
 */
public final class RowHasher {
  private static final MathContext DOUBLE_DIGITS = new MathContext(17, RoundingMode.HALF_EVEN);
  private static final long MICROS_PER_DAY = 86_400_000_000L;
  private static final int DATE_LENGTH = "2026-01-01".length();

  private final List<Column> columns;
  private final List<String> key;
  private final MessageDigest sha256;

  public RowHasher(List<Column> columns, List<String> key) {
    this.columns = columns;
    this.key = key;
    try {
      this.sha256 = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM has SHA-256", e);
    }
  }

  /** The values are in the order and the types of the columns. */
  public Digest digest(List<Value> values) {
    List<Value> loaded = Values.withoutWideNumbers(columns, values);
    StringJoiner row = new StringJoiner(",");
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      Value value = loaded.get(i);
      if (DigestSql.foldsCase(column, key) && value instanceof Value.Scalar scalar) {
        value = new Value.Scalar(Column.fold(scalar.text()));
      }
      row.add(text(column, value));
    }
    byte[] hash = sha256.digest(row.toString().getBytes(UTF_8));
    int length = DigestSql.BYTES_PER_SUM;
    return new Digest(
        1, new BigInteger(1, hash, 0, length), new BigInteger(1, hash, length, length));
  }

  private String text(Column column, Value value) {
    if (value instanceof Value.Scalar scalar) {
      return scalar(column, scalar.text());
    }
    if (!(value instanceof Value.Items nested)) {
      return column.repeated() ? "[]" : "";
    }
    if (column.repeated()) {
      Column element = column.withMode(Column.Mode.REQUIRED);
      return nested.items().stream()
          .map(item -> text(element, item))
          .collect(Collectors.joining(",", "[", "]"));
    }
    StringJoiner fields = new StringJoiner(",", "(", ")");
    for (int i = 0; i < column.fields().size(); i++) {
      fields.add(text(column.fields().get(i), nested.items().get(i)));
    }
    return fields.toString();
  }

  private String scalar(Column column, String text) {
    return switch (column.type()) {
      case BOOL, INT64, NUMERIC, BIGNUMERIC, DATE -> text;
      case FLOAT64 -> scientific(Double.parseDouble(text));
      case STRING -> hashed(text.getBytes(UTF_8));
      case BYTES -> hashed(Base64.getDecoder().decode(text));
      case JSON -> hashed(NormalizedJson.of(text).getBytes(UTF_8));
      case TIMESTAMP, DATETIME -> {
        long days = LocalDate.parse(text.substring(0, DATE_LENGTH)).toEpochDay();
        yield Long.toString(
            days * MICROS_PER_DAY + micros(text.substring(DATE_LENGTH + 1).replace("Z", "")));
      }
      case TIME -> Long.toString(micros(text));
      case INTERVAL -> {
        Interval interval = Interval.parse(text);
        yield interval.months() + " " + interval.days() + " " + interval.micros();
      }
      case RANGE -> {
        TimeRange range = TimeRange.parse(column, text);
        yield bound(column, range.start()) + "/" + bound(column, range.end());
      }
      case STRUCT, GEOGRAPHY ->
          throw new IllegalArgumentException("Cannot digest " + column.name());
    };
  }

  private String bound(Column range, @Nullable String text) {
    Type element = Objects.requireNonNullElse(range.traits().rangeOf(), Type.DATE);
    return text == null ? "" : scalar(Column.of(range.name(), element), text);
  }

  private static long micros(String time) {
    return LocalTime.parse(time).toNanoOfDay() / 1000;
  }

  /** As C's {@code %.16e}. Java's own pads the shortest digits with zeros instead. */
  private static String scientific(double number) {
    if (number == 0 || Double.isNaN(number)) {
      return number == 0 ? "0" : "nan";
    }
    String sign = number < 0 ? "-" : "";
    if (Double.isInfinite(number)) {
      return sign + "inf";
    }
    BigDecimal rounded = new BigDecimal(Math.abs(number)).round(DOUBLE_DIGITS);
    int exponent = rounded.precision() - rounded.scale() - 1;
    BigDecimal digits = rounded.movePointLeft(exponent).setScale(16, RoundingMode.UNNECESSARY);
    return sign + digits.toPlainString() + NormalizedJson.exponent(exponent);
  }

  private String hashed(byte[] bytes) {
    return HexFormat.of().formatHex(sha256.digest(bytes));
  }
}
