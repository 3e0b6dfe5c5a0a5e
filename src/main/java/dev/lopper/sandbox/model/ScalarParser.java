package dev.lopper.sandbox.model;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a scalar from text by BigQuery's rules, giving text that DuckDB casts without loss. */
public final class ScalarParser {
  private static final BigDecimal NUMERIC_LIMIT = BigDecimal.TEN.pow(29);
  private static final BigDecimal BIGNUMERIC_LIMIT = new BigDecimal(BigInteger.TWO.pow(255), 38);
  private static final HexFormat ESCAPED = HexFormat.of().withPrefix("\\x");
  private static final DateTimeFormatter TIME_FORMAT =
      DateTimeFormatter.ofPattern("HH:mm:ss.SSSSSS", Locale.ROOT);
  private static final DateTimeFormatter MOMENT_FORMAT =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);
  private static final String CLOCK = "(\\d\\d?):(\\d\\d?)(?::(\\d\\d?)(?:\\.(\\d{1,6}))?)?";
  private static final Pattern TIME = Pattern.compile(CLOCK);
  private static final Pattern MOMENT =
      Pattern.compile(
          "(\\d{4})-(\\d\\d?)-(\\d\\d?)(?:[Tt ]"
              + CLOCK
              + ")?\\s*([Zz]|[+-]\\d\\d?(?::?\\d\\d)?|[A-Za-z][\\w/+-]+)?");
  private static final Pattern FLOAT =
      Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?");
  private static final Pattern RANGE = Pattern.compile("\\[(.+), (.+)\\)");

  private ScalarParser() {}

  /** BYTES are read from base64. Throws {@link IllegalArgumentException} for a bad value. */
  public static String parse(SqlType type, String text) {
    try {
      return switch (type.kind()) {
        case STRING -> text;
        case INT64 -> Long.toString(integer(text.strip()));
        case FLOAT64 -> floating(text.strip());
        case NUMERIC, BIGNUMERIC -> decimal(type.kind(), new BigDecimal(text.strip()));
        case BOOL -> bool(text);
        case BYTES -> bytes(Base64.getDecoder().decode(text.replace('-', '+').replace('_', '/')));
        case TIME -> clock(match(TIME, text), 1).format(TIME_FORMAT);
        case DATE -> moment(Kind.DATE, text).toLocalDate().toString();
        case DATETIME, TIMESTAMP -> moment(type.kind(), text).format(MOMENT_FORMAT);
        case INTERVAL -> Intervals.parse(text.strip());
        case JSON -> StoredJsonText.canonical(text, false);
        case GEOGRAPHY -> Geography.canonical(text);
        case RANGE -> range(type.element(), match(RANGE, text));
        case ARRAY, STRUCT, NULL -> throw new IllegalArgumentException("not a scalar");
      };
    } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
      String shown = text.length() > 200 ? text.substring(0, 200) + "..." : text;
      String why = type.is(Kind.JSON) ? " (" + e.getMessage() + ")" : "";
      throw new IllegalArgumentException("Invalid " + type + " value: '" + shown + "'" + why, e);
    }
  }

  public static String bytes(byte[] bytes) {
    return ESCAPED.formatHex(bytes);
  }

  /** Rounds half away from zero to the type's scale, and checks its range. */
  public static String decimal(Kind kind, BigDecimal value) {
    int wholeDigits = value.precision() - value.scale();
    if (value.signum() == 0 || wholeDigits < -40) {
      return "0";
    }
    boolean big = kind == Kind.BIGNUMERIC;
    if (wholeDigits <= 40) {
      BigDecimal rounded = value.setScale(big ? 38 : 9, RoundingMode.HALF_UP);
      if (rounded.abs().compareTo(big ? BIGNUMERIC_LIMIT : NUMERIC_LIMIT) < 0
          || (big && rounded.negate().compareTo(BIGNUMERIC_LIMIT) == 0)) {
        return rounded.stripTrailingZeros().toPlainString();
      }
    }
    throw new IllegalArgumentException(kind + " overflow");
  }

  private static long integer(String text) {
    boolean hex = text.contains("0x") || text.contains("0X");
    return hex ? Long.decode(text) : Long.parseLong(text);
  }

  private static String floating(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "nan" -> "NaN";
      case "inf", "+inf", "infinity", "+infinity" -> "Infinity";
      case "-inf", "-infinity" -> "-Infinity";
      default -> Double.toString(Double.parseDouble(match(FLOAT, text).group()));
    };
  }

  private static String bool(String text) {
    if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
      throw new IllegalArgumentException("neither true nor false");
    }
    return text.toLowerCase(Locale.ROOT);
  }

  private static LocalDateTime moment(Kind kind, String text) {
    Matcher parts = match(MOMENT, text);
    boolean hasClock = parts.group(4) != null;
    String zone = parts.group(8);
    if ((kind == Kind.DATE && hasClock) || (kind != Kind.TIMESTAMP && zone != null)) {
      throw new IllegalArgumentException("too many parts");
    }
    LocalDateTime moment =
        LocalDate.of(number(parts, 1), number(parts, 2), number(parts, 3))
            .atTime(hasClock ? clock(parts, 4) : LocalTime.MIDNIGHT);
    if (zone != null) {
      moment = LocalDateTime.ofInstant(moment.atZone(zone(zone)).toInstant(), ZoneOffset.UTC);
    }
    if (moment.getYear() < 1 || moment.getYear() > 9999) {
      throw new IllegalArgumentException("out of range");
    }
    return moment;
  }

  public static ZoneId zone(String name) {
    if (name.equalsIgnoreCase("z") || name.equalsIgnoreCase("utc")) {
      return ZoneOffset.UTC;
    }
    boolean oneDigitHour = name.length() == 5 && name.charAt(2) == ':';
    return ZoneId.of(oneDigitHour ? name.charAt(0) + "0" + name.substring(1) : name);
  }

  private static LocalTime clock(Matcher parts, int first) {
    String fraction = parts.group(first + 3);
    int nanos = fraction == null ? 0 : Integer.parseInt((fraction + "00000000").substring(0, 9));
    return LocalTime.of(
        number(parts, first), number(parts, first + 1), number(parts, first + 2), nanos);
  }

  /** A RANGE is held as the API writes it, where a TIMESTAMP is microseconds. */
  private static String range(SqlType element, Matcher parts) {
    String[] shown = {"UNBOUNDED", "UNBOUNDED"};
    LocalDateTime[] bounds = {LocalDateTime.MIN, LocalDateTime.MAX};
    for (int i = 0; i < 2; i++) {
      String bound = parts.group(i + 1);
      if (!bound.equalsIgnoreCase("UNBOUNDED") && !bound.equalsIgnoreCase("NULL")) {
        bounds[i] = moment(element.kind(), bound);
        shown[i] =
            element.is(Kind.TIMESTAMP)
                ? Long.toString(
                    bounds[i].toEpochSecond(ZoneOffset.UTC) * 1_000_000
                        + ChronoUnit.MICROS.between(bounds[i].withNano(0), bounds[i]))
                : parse(element, bound).replace(' ', 'T').replace(".000000", "");
      }
    }
    if (!bounds[0].isBefore(bounds[1])) {
      throw new IllegalArgumentException("the start must precede the end");
    }
    return "[" + shown[0] + ", " + shown[1] + ")";
  }

  private static int number(Matcher parts, int group) {
    String digits = parts.group(group);
    return digits == null ? 0 : Integer.parseInt(digits);
  }

  private static Matcher match(Pattern pattern, String text) {
    Matcher matcher = pattern.matcher(text.strip());
    if (!matcher.matches()) {
      throw new IllegalArgumentException("unrecognised form");
    }
    return matcher;
  }
}
