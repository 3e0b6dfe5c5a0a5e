package dev.lopper.schema;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.NumberOutput;

/** Canonical text of the numeric types. Only FLOAT64 passes through a double. */
final class Numbers {

  private static final int SAFE_LONG_DIGITS = 18;
  private static final int SAFE_BIGNUMERIC_DIGITS = 38;
  private static final BigDecimal BIGNUMERIC_BOUND = new BigDecimal(BigInteger.TWO.pow(255), 38);

  private Numbers() {}

  static String integer(String text) {
    String plain = plain(text, SAFE_LONG_DIGITS, 0);
    if (plain != null) {
      return plain;
    }
    BigDecimal number = read(text, Type.INT64);
    if (number.scale() > 0) {
      throw BadValueException.of(text, "has a fraction, which an INT64 cannot hold.");
    }
    try {
      return Long.toString(number.longValueExact());
    } catch (ArithmeticException e) {
      throw BadValueException.of(text, "is outside the range of INT64.");
    }
  }

  /** A short cut for digits that plainly fit, as nearly all do. Null for anything else. */
  private static @Nullable String plain(String text, int wholeDigits, int scale) {
    int first = text.startsWith("-") ? 1 : 0;
    int point = endOfDigits(text, first);
    int end = text.startsWith(".", point) ? endOfDigits(text, point + 1) : point;
    if (end < text.length()
        || end > Scalars.LONGEST_NUMBER
        || point == first
        || point - first > wholeDigits
        || (text.charAt(first) == '0' && point > 1)) {
      return null;
    }
    while (end > point && (text.charAt(end - 1) == '0' || end == point + 1)) {
      end--;
    }
    return end - point - 1 > scale ? null : text.substring(0, end);
  }

  private static int endOfDigits(String text, int from) {
    int end = from;
    while (end < text.length() && text.charAt(end) >= '0' && text.charAt(end) <= '9') {
      end++;
    }
    return end;
  }

  static String floating(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "nan" -> "NaN";
      case "inf", "+inf", "infinity", "+infinity" -> "Infinity";
      case "-inf", "-infinity" -> "-Infinity";
      default -> {
        // Java's own parser would also take hexadecimal and a trailing 'f'.
        read(text, Type.FLOAT64);
        double number = Double.parseDouble(text);
        if (Double.isInfinite(number)) {
          throw BadValueException.of(text, "is outside the range of FLOAT64.");
        }
        yield Double.toString(number);
      }
    };
  }

  /** Whether a FLOAT64 is this very number, or is written as it. */
  static boolean isFloat(String plain) {
    BigDecimal number = new BigDecimal(plain);
    double nearest = number.doubleValue();
    return number.compareTo(new BigDecimal(nearest)) == 0
        || number.compareTo(new BigDecimal(NumberOutput.toString(nearest, true))) == 0;
  }

  static String decimal(Column column, String text) {
    boolean big = column.type() == Type.BIGNUMERIC;
    int scale = big ? 38 : 9;
    int wholeDigits = big ? 39 : 29;
    Integer precision = column.traits().precision();
    if (precision != null) {
      scale = column.traits().scale() == null ? 0 : column.traits().scale();
      wholeDigits = precision - scale;
    }
    String plain = plain(text, Math.min(wholeDigits, SAFE_BIGNUMERIC_DIGITS), scale);
    if (plain != null) {
      return plain;
    }
    BigDecimal number = read(text, column.type());
    if (number.scale() > scale) {
      throw BadValueException.of(
          text,
          "has more than the %d decimals that this %s holds. Round it, or use a wider type."
              .formatted(scale, column.type()));
    }
    if ((number.signum() != 0 && (long) number.precision() - number.scale() > wholeDigits)
        || number.compareTo(BIGNUMERIC_BOUND) >= 0
        || number.compareTo(BIGNUMERIC_BOUND.negate()) < 0) {
      throw BadValueException.of(text, "is too large for this " + column.type() + ".");
    }
    return number.toPlainString();
  }

  private static BigDecimal read(String text, Type type) {
    if (text.length() > Scalars.LONGEST_NUMBER) {
      throw BadValueException.of(
          text, "is longer than the " + Scalars.LONGEST_NUMBER + " characters of a number.");
    }
    try {
      if (text.chars().allMatch(c -> c < 128)) {
        return new BigDecimal(text).stripTrailingZeros();
      }
    } catch (NumberFormatException | ArithmeticException e) {
      // Refused below, like digits of other scripts.
    }
    throw BadValueException.of(
        text, "is not a number of type " + type + ". Send digits, with '.' before any decimals.");
  }
}
