package dev.lopper.source.json;

import dev.lopper.schema.BadValueException;
import dev.lopper.schema.Forever;
import dev.lopper.schema.Interval;
import dev.lopper.schema.Times;
import dev.lopper.schema.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns a count of days or of parts of a second into ordinary text, and loses nothing: every
 * decimal stays, and a count that stands for "for ever" becomes {@code infinity} or {@code
 * -infinity}.
 */
final class Epochs {
  private static final long MICROS_A_SECOND = 1_000_000;
  private static final long SECONDS_A_DAY = 86_400;
  private static final int MOST_DECIMALS = 30;
  private static final int NANO_DIGITS = 9;

  /** PostgreSQL's driver stays hours short of the limits of 64 bits, and a double passes them. */
  private static final BigDecimal NEAR_LIMIT = new BigDecimal("9223372036700000000");

  private static final BigDecimal PAST_LIMIT = new BigDecimal("9223372036854776000");

  /**
   * Debezium's infinite dates that have overflowed 32 bits of days, so that all are negative. A
   * snapshot's differ from the log's, and move with the JVM's time zone.
   */
  private static final Map<Long, Forever> WRAPPED_DAYS =
      Map.of(
          -2_147_472_692L, Forever.FUTURE,
          -622_191_233L, Forever.FUTURE,
          -622_191_234L, Forever.FUTURE,
          -625_821_271L, Forever.PAST,
          -625_821_272L, Forever.PAST);

  /**
   * SQL Server's first moment, and its last day's first and last moments, in nanoseconds that have
   * overflowed 64 bits, as Debezium long sent them. They would read as 1754 and 1816.
   */
  private static final Map<BigDecimal, Forever> WRAPPED_NANOS =
      Map.of(
          wrapped("0001-01-01T00:00:00Z"), Forever.PAST,
          wrapped("9999-12-31T00:00:00Z"), Forever.FUTURE,
          wrapped("9999-12-31T23:59:59Z"), Forever.FUTURE,
          wrapped("9999-12-31T23:59:59.997Z"), Forever.FUTURE,
          wrapped("9999-12-31T23:59:59.999Z"), Forever.FUTURE,
          wrapped("9999-12-31T23:59:59.999999Z"), Forever.FUTURE,
          wrapped("9999-12-31T23:59:59.9999999Z"), Forever.FUTURE);

  private Epochs() {}

  private static BigDecimal wrapped(String moment) {
    Instant instant = Instant.parse(moment);
    return BigDecimal.valueOf(instant.getEpochSecond() * 1_000_000_000 + instant.getNano());
  }

  static String date(String token) {
    BigDecimal count = count(token);
    Forever end = WRAPPED_DAYS.get(whole(count, token));
    return end != null
        ? end.text()
        : moment(Type.DATE, count.multiply(BigDecimal.valueOf(SECONDS_A_DAY)), token);
  }

  /** {@code digits} are the decimals of the unit, such as 3 for milliseconds. */
  static String moment(Type type, String token, int digits) {
    BigDecimal count = count(token);
    Forever end = digits == NANO_DIGITS ? WRAPPED_NANOS.get(count) : null;
    end = end != null ? end : atLimit(count);
    return end != null ? end.text() : moment(type, count.movePointLeft(digits), token);
  }

  private static String moment(Type type, BigDecimal seconds, String token) {
    BigDecimal whole = seconds.setScale(0, RoundingMode.FLOOR);
    LocalDateTime moment;
    try {
      moment = LocalDateTime.ofEpochSecond(whole.longValueExact(), 0, ZoneOffset.UTC);
    } catch (ArithmeticException | DateTimeException e) {
      throw outOfRange(token);
    }
    if (!Times.holds(moment)) {
      return Forever.on(moment.toLocalDate()).orElseThrow(() -> outOfRange(token)).text();
    }
    String text = Times.format(type, moment);
    String decimals = decimals(seconds.subtract(whole));
    return type == Type.TIMESTAMP
        ? text.substring(0, text.length() - 1) + decimals + "Z"
        : text + decimals;
  }

  static String timeOfDay(String token, int digits) {
    BigDecimal seconds = count(token).movePointLeft(digits);
    int toEnd = seconds.compareTo(BigDecimal.valueOf(SECONDS_A_DAY));
    if (seconds.signum() < 0 || toEnd > 0) {
      throw BadValueException.of(token, "is not a time of day up to 24:00, as a TIME must be.");
    }
    long whole = seconds.longValue();
    return toEnd == 0
        ? "24:00:00"
        : Times.format(LocalTime.ofSecondOfDay(whole))
            + decimals(seconds.subtract(BigDecimal.valueOf(whole)));
  }

  static String duration(String token, int digits) {
    BigDecimal count = count(token);
    Forever end = digits == NANO_DIGITS ? null : atLimit(count);
    if (end != null) {
      return end.text();
    }
    BigDecimal seconds = count.movePointLeft(digits).stripTrailingZeros();
    return seconds.scale() > 6
        ? "PT" + seconds.toPlainString() + "S"
        : new Interval(0, 0, whole(seconds.multiply(BigDecimal.valueOf(MICROS_A_SECOND)), token))
            .text();
  }

  private static @Nullable Forever atLimit(BigDecimal count) {
    BigDecimal size = count.abs();
    if (size.compareTo(NEAR_LIMIT) < 0 || size.compareTo(PAST_LIMIT) > 0) {
      return null;
    }
    return count.signum() > 0 ? Forever.FUTURE : Forever.PAST;
  }

  /** None for a whole second, and otherwise at least six, after a point. */
  private static String decimals(BigDecimal fraction) {
    if (fraction.signum() == 0) {
      return "";
    }
    int digits = fraction.scale() <= 6 ? 6 : Math.max(6, fraction.stripTrailingZeros().scale());
    return fraction.setScale(digits, RoundingMode.UNNECESSARY).toPlainString().substring(1);
  }

  /** It is bounded here, since an exponent can call for any number of digits. */
  private static BigDecimal count(String token) {
    BigDecimal number;
    try {
      number = new BigDecimal(token);
    } catch (NumberFormatException e) {
      throw notACount(token);
    }
    if ((long) number.precision() - number.scale() > MOST_DECIMALS) {
      throw outOfRange(token);
    }
    number = number.scale() > 0 ? number.stripTrailingZeros() : number;
    if (number.scale() > MOST_DECIMALS - NANO_DIGITS) {
      throw notACount(token);
    }
    return number;
  }

  private static long whole(BigDecimal number, String token) {
    if (number.scale() > 0 && number.stripTrailingZeros().scale() > 0) {
      throw BadValueException.of(token, "is finer than its column can hold.");
    }
    if (number.precision() - number.scale() > 18) {
      throw outOfRange(token);
    }
    return number.longValueExact();
  }

  private static BadValueException notACount(String token) {
    return BadValueException.of(
        token, "is not a count of time units, which its encoding calls for.");
  }

  private static BadValueException outOfRange(String token) {
    return BadValueException.of(
        token, "is outside the years 0001 to 9999, which BigQuery can hold. Is its unit right?");
  }
}
