package dev.lopper.schema;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Canonical text of DATE, TIME, DATETIME and TIMESTAMP: ISO 8601, in UTC, to the microsecond. */
public final class Times {
  private static final String CLOCK =
      "(?<hour>\\d{1,2}):(?<minute>\\d{2})(?::(?<second>\\d{2})(?:[.,](?<fraction>\\d{1,30}))?)?";
  private static final Pattern TIME = Pattern.compile(CLOCK);
  private static final Pattern MOMENT =
      Pattern.compile(
          "(?<year>[+-]?\\d{4,12})[-/](?<month>\\d{1,2})[-/](?<day>\\d{1,2})(?:[Tt ]"
              + CLOCK
              + " ?(?<zone>[Zz]|UTC|GMT|[+-]\\d{1,2}(?::?\\d{2}){0,2}|[A-Za-z]+/[\\w/+-]+)?)?"
              + "(?<era> BC)?");
  private static final Pattern DAY_OR_MONTH_FIRST =
      Pattern.compile("\\d{1,2}[-/.]\\d{1,2}[-/.]\\d{2,4}\\b.*");
  private static final Pattern ABBREVIATED_ZONE =
      Pattern.compile("\\d{4}-.*:\\d{2}(\\.\\d+)? ?[A-Z]{3,5}");
  private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?([eE][+-]?\\d+)?");
  private static final int LAST_YEAR = 9999;
  private static final LocalTime LAST_TIME = Forever.FUTURE.nearest().toLocalTime();

  private Times() {}

  static String parse(Type type, String text, Adjuster adjuster) {
    String usual =
        type == Type.TIMESTAMP
            ? FastTimeParser.timestamp(text)
            : type == Type.DATE ? FastTimeParser.date(text) : null;
    if (usual != null) {
      return usual;
    }
    try {
      Matcher parts = (type == Type.TIME ? TIME : MOMENT).matcher(text);
      if (!parts.matches()) {
        Forever end =
            Forever.named(text)
                .filter(any -> type != Type.TIME)
                .orElseThrow(() -> unreadable(type, text));
        return clamp(type, end, text, adjuster);
      }
      return type == Type.TIME ? time(parts, text, adjuster) : moment(type, parts, text, adjuster);
    } catch (DateTimeException e) {
      throw BadValueException.of(text, "is not a real " + type + ": " + e.getMessage() + ".");
    }
  }

  private static String time(Matcher parts, String text, Adjuster adjuster) {
    if (isEndOfDay(parts)) {
      adjuster.clamp(text);
      return format(LAST_TIME);
    }
    LocalTime time = clock(parts);
    noteLoss(parts, text, adjuster);
    return format(time);
  }

  private static String moment(Type type, Matcher parts, String text, Adjuster adjuster) {
    long written = Long.parseLong(parts.group("year"));
    long year = parts.group("era") == null ? written : 1 - written;
    if (year < 0 || year > LAST_YEAR + 1) {
      return clamp(type, Forever.inYear(year).orElseThrow(() -> outOfRange(text)), text, adjuster);
    }
    LocalDate day = LocalDate.of((int) year, number(parts, "month"), number(parts, "day"));
    LocalDateTime local =
        isEndOfDay(parts) ? day.plusDays(1).atStartOfDay() : day.atTime(clock(parts));
    String zone = parts.group("zone");
    boolean finer = isFiner(parts.group("fraction"));
    if (type == Type.DATE && (finer || !local.toLocalTime().equals(LocalTime.MIDNIGHT))) {
      throw BadValueException.of(text, "has a time of day, which a DATE cannot hold.");
    }
    if (zone != null && type != Type.TIMESTAMP) {
      throw BadValueException.of(
          text, "has a time zone, which a " + type + " cannot hold. Drop it, or use TIMESTAMP.");
    }
    LocalDateTime moment = zone == null ? local : inUtc(local, zone, text);
    if (!holds(moment)) {
      Forever end = Forever.on(moment.toLocalDate()).orElseThrow(() -> outOfRange(text));
      return clamp(type, end, text, adjuster);
    }
    if (finer && moment.equals(Forever.FUTURE.nearest())) {
      return clamp(type, Forever.FUTURE, text, adjuster);
    }
    noteLoss(parts, text, adjuster);
    return format(type, moment);
  }

  private static String clamp(Type type, Forever end, String text, Adjuster adjuster) {
    adjuster.clamp(text);
    return format(type, end.nearest());
  }

  private static void noteLoss(Matcher parts, String text, Adjuster adjuster) {
    if (isLeapSecond(parts)) {
      adjuster.clamp(text);
    } else if (isFiner(parts.group("fraction"))) {
      adjuster.truncate(text);
    }
  }

  private static boolean isEndOfDay(Matcher parts) {
    String fraction = parts.group("fraction");
    return number(parts, "hour") == 24
        && number(parts, "minute") + number(parts, "second") + micros(fraction) == 0
        && !isFiner(fraction);
  }

  private static boolean isLeapSecond(Matcher parts) {
    return number(parts, "second") == 60 && number(parts, "minute") == 59;
  }

  private static LocalDateTime inUtc(LocalDateTime local, String zone, String text) {
    ZoneId id = ZoneId.of(zone.contains("/") ? zone : zone.toUpperCase(Locale.ROOT));
    List<ZoneOffset> offsets = id.getRules().getValidOffsets(local);
    if (offsets.size() != 1) {
      throw BadValueException.of(
          text, "falls in a clock change of that zone. Send its offset instead.");
    }
    return local.minusSeconds(offsets.get(0).getTotalSeconds());
  }

  private static LocalTime clock(Matcher parts) {
    return isLeapSecond(parts)
        ? LAST_TIME.withHour(number(parts, "hour"))
        : LocalTime.of(
            number(parts, "hour"),
            number(parts, "minute"),
            number(parts, "second"),
            micros(parts.group("fraction")) * 1000);
  }

  /** The whole microseconds in the digits after a second's point. */
  static int micros(@Nullable String fraction) {
    int micros = 0;
    for (int i = 0; fraction != null && i < 6; i++) {
      micros = micros * 10 + (i < fraction.length() ? fraction.charAt(i) - '0' : 0);
    }
    return micros;
  }

  static boolean isFiner(@Nullable String fraction) {
    return fraction != null
        && fraction.length() > 6
        && fraction.chars().skip(6).anyMatch(digit -> digit != '0');
  }

  private static int number(Matcher parts, String group) {
    String digits = parts.group(group);
    return digits == null ? 0 : Integer.parseInt(digits);
  }

  private static BadValueException unreadable(Type type, String text) {
    String example =
        type == Type.TIME
            ? format(LocalTime.of(9, 30))
            : format(type, LocalDateTime.of(2026, 10, 31, 9, 30));
    if (DAY_OR_MONTH_FIRST.matcher(text).matches()) {
      return BadValueException.of(
          text,
          "is ambiguous: some write the day first, and some the month. Write it like "
              + example
              + ".");
    }
    if (type == Type.TIMESTAMP && ABBREVIATED_ZONE.matcher(text).matches()) {
      return BadValueException.of(
          text,
          "is ambiguous: zones share abbreviations. Send an offset, or a name like Europe/Paris.");
    }
    if (NUMBER.matcher(text).matches()) {
      return BadValueException.of(
          text,
          "is a number of unknown unit. Set an 'encoding' on the column, such as %s, or write it like %s."
              .formatted(type == Type.DATE ? Encoding.EPOCH_DAYS : Encoding.EPOCH_MILLIS, example));
    }
    return BadValueException.of(text, "is not a " + type + ". Write it like " + example + ".");
  }

  private static BadValueException outOfRange(String text) {
    return BadValueException.of(
        text, "is outside the years 0001 to 9999, which BigQuery can hold.");
  }

  /** Whether it is in the years that BigQuery has. */
  public static boolean holds(LocalDateTime moment) {
    return moment.getYear() >= 1 && moment.getYear() <= LAST_YEAR;
  }

  public static String format(Instant instant) {
    return format(Type.TIMESTAMP, LocalDateTime.ofInstant(instant, ZoneOffset.UTC));
  }

  /** The canonical text of a DATE, a DATETIME, or a TIMESTAMP given in UTC. */
  public static String format(Type type, LocalDateTime moment) {
    if (!holds(moment)) {
      throw outOfRange(moment.toString());
    }
    String date = moment.toLocalDate().toString();
    if (type == Type.DATE) {
      return date;
    }
    String time = format(moment.toLocalTime());
    return type == Type.TIMESTAMP ? date + "T" + time + "Z" : date + " " + time;
  }

  /** The canonical text of a TIME; anything finer than a microsecond is cut off. */
  public static String format(LocalTime time) {
    StringBuilder text = new StringBuilder(15);
    pad(text, time.getHour(), 2).append(':');
    pad(text, time.getMinute(), 2).append(':');
    pad(text, time.getSecond(), 2);
    int micros = time.getNano() / 1000;
    return (micros == 0 ? text : pad(text.append('.'), micros, 6)).toString();
  }

  private static StringBuilder pad(StringBuilder text, int number, int width) {
    String digits = Integer.toString(number);
    return text.append("000000", 0, width - digits.length()).append(digits);
  }

  /** The hour in which the canonical text of a DATE, DATETIME or TIMESTAMP falls. */
  static LocalDateTime hourOf(String canonical) {
    return LocalDateTime.of(
        Integer.parseInt(canonical, 0, 4, 10),
        Integer.parseInt(canonical, 5, 7, 10),
        Integer.parseInt(canonical, 8, 10, 10),
        canonical.length() > 10 ? Integer.parseInt(canonical, 11, 13, 10) : 0,
        0);
  }
}
