package dev.lopper.table;

import dev.lopper.schema.BadValueException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a setting's duration as people type it: PT5M, 5m, 5 minutes, 1h 30m, 1.5 h or 00:05:00. */
public record Durations(Duration least, Duration most) {
  private static final int LONGEST_TEXT = 100;
  private static final String NUMBER = "(\\d+(?:\\.\\d+)?)";
  private static final Pattern PART = Pattern.compile(NUMBER + " ?([a-z]+)(?:,? (?:and )?)?");
  private static final Pattern CLOCK = Pattern.compile("(\\d+):([0-5]\\d):([0-5]\\d)");
  private static final Pattern CALENDAR = Pattern.compile("mo|mos|mons?|months?|y|yrs?|years?");
  private static final Duration SHORTEST_MONTH = Duration.ofDays(28);
  private static final Map<String, Duration> UNITS =
      Map.of(
          "ms|millis|milliseconds?", Duration.ofMillis(1),
          "s|secs?|seconds?", Duration.ofSeconds(1),
          "m|mins?|minutes?", Duration.ofMinutes(1),
          "h|hrs?|hours?", Duration.ofHours(1),
          "d|days?", Duration.ofDays(1),
          "w|wks?|weeks?", Duration.ofDays(7));

  /** In whole seconds. Throws a {@link BadValueException} that says what to write instead. */
  public Duration read(String typed) {
    if (typed.length() > LONGEST_TEXT) {
      throw unreadable(typed.substring(0, LONGEST_TEXT) + "...");
    }
    String text = plain(typed);
    refuseAmbiguous(typed, text);
    BigDecimal millis = millis(typed, inWords(text));
    if (!allows(millis)) {
      throw new BadValueException(
          "'%s' is out of range. Give from %s to %s."
              .formatted(typed, spelled(least), spelled(most)));
    }
    return Duration.ofSeconds(millis.longValue() / 1000);
  }

  /** Whether reading this valid text drops a part of a second. */
  static boolean rounds(String typed) {
    return millis(typed, inWords(plain(typed))).remainder(BigDecimal.valueOf(1000)).signum() != 0;
  }

  private static String plain(String typed) {
    return typed.toLowerCase(Locale.ROOT).replaceAll("[\\h\\v]+", " ").strip();
  }

  private static String spelled(Duration limit) {
    ChronoUnit unit =
        Stream.of(ChronoUnit.DAYS, ChronoUnit.HOURS, ChronoUnit.MINUTES)
            .filter(each -> limit.truncatedTo(each).equals(limit))
            .findFirst()
            .orElse(ChronoUnit.SECONDS);
    long count = limit.dividedBy(unit.getDuration());
    String plural = unit.name().toLowerCase(Locale.ROOT);
    return count + " " + (count == 1 ? plural.substring(0, plural.length() - 1) : plural);
  }

  private void refuseAmbiguous(String typed, String text) {
    if (text.matches(NUMBER)) {
      throw new BadValueException(
          "'" + typed + "' has no unit. Write it like 30 seconds, 5 min or 90 days.");
    }
    if (text.matches("\\d+:\\d\\d")) {
      throw new BadValueException(
          "'"
              + typed
              + "' could be hours and minutes, or minutes and seconds. Write it like 1h 30m.");
    }
    Matcher m = Pattern.compile(NUMBER + " ?m").matcher(text);
    if (m.matches() && allows(times(m.group(1), SHORTEST_MONTH))) {
      throw new BadValueException(
          "'" + typed + "' could be minutes or months. Write 'min', or give the months in days.");
    }
  }

  // Duration.parse knows neither weeks nor fractions, and could not say why it refuses months.
  private static String inWords(String text) {
    Matcher clock = CLOCK.matcher(text);
    if (clock.matches()) {
      return clock.replaceFirst("$1h$2m$3s");
    }
    if (!text.startsWith("p")) {
      return text;
    }
    String[] dateAndTime = text.replace(" ", "").substring(1).split("t", 2);
    return dateAndTime[0].replace("m", "months") + (dateAndTime.length > 1 ? dateAndTime[1] : "");
  }

  private static BigDecimal millis(String typed, String words) {
    BigDecimal sum = BigDecimal.ZERO;
    Matcher part = PART.matcher(words);
    do {
      if (!part.lookingAt()) {
        throw unreadable(typed);
      }
      sum = sum.add(times(part.group(1), unit(typed, part.group(2))));
      part.region(part.end(), words.length());
    } while (part.regionStart() < words.length());
    return sum;
  }

  private static Duration unit(String typed, String name) {
    if (CALENDAR.matcher(name).matches()) {
      throw new BadValueException(
          "'"
              + typed
              + "' is in months or years, whose length varies. Give days; for minutes write 5 min.");
    }
    return UNITS.entrySet().stream()
        .filter(unit -> name.matches(unit.getKey()))
        .map(Map.Entry::getValue)
        .findAny()
        .orElseThrow(() -> unreadable(typed));
  }

  private boolean allows(BigDecimal millis) {
    return millis.compareTo(BigDecimal.valueOf(least.toMillis())) >= 0
        && millis.compareTo(BigDecimal.valueOf(most.toMillis())) <= 0;
  }

  private static BigDecimal times(String number, Duration unit) {
    return new BigDecimal(number).multiply(BigDecimal.valueOf(unit.toMillis()));
  }

  private static BadValueException unreadable(String typed) {
    return new BadValueException(
        "'" + typed + "' is not a duration. Write it like 30 seconds, 5 min or 90 days.");
  }
}
