package dev.lopper.schema;

import java.time.Month;
import java.time.Year;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A short cut for the forms that nearly all dates and timestamps come in, since a pattern would
 * cost most of a row. Null leaves the text, and any fault in it, to {@link Times}.
 */
final class FastTimeParser {
  private static final String FORM = "0000-00-00T00:00:00.000000";
  private static final int DATE_END = FORM.indexOf('T');
  private static final int SECONDS_END = FORM.indexOf('.');
  private static final List<String> UTC = List.of("Z", "+00", "+00:00", " UTC");

  private FastTimeParser() {}

  static @Nullable String date(String text) {
    return text.length() == DATE_END && hasForm(text, DATE_END) && isRealDay(text) ? text : null;
  }

  static @Nullable String timestamp(String text) {
    int end = startOfUtc(text);
    if (end < SECONDS_END
        || end == SECONDS_END + 1
        || end > FORM.length()
        || !hasForm(text, end)
        || !isRealDay(text)
        || !isRealTime(text)) {
      return null;
    }
    boolean wholeSecond = text.regionMatches(SECONDS_END, FORM, SECONDS_END, end - SECONDS_END);
    int length = wholeSecond ? SECONDS_END : FORM.length();
    if (end == length && text.charAt(end) == 'Z' && text.charAt(DATE_END) == 'T') {
      return text;
    }
    StringBuilder canonical = new StringBuilder(length + 1).append(text, 0, Math.min(end, length));
    canonical.setCharAt(DATE_END, 'T');
    return canonical.append(FORM, canonical.length(), length).append('Z').toString();
  }

  private static int startOfUtc(String text) {
    for (String zone : UTC) {
      if (text.endsWith(zone)) {
        return text.length() - zone.length();
      }
    }
    return -1;
  }

  private static boolean hasForm(String text, int end) {
    for (int i = 0; i < end; i++) {
      char expected = FORM.charAt(i);
      char found = text.charAt(i);
      boolean fits =
          expected == '0'
              ? found >= '0' && found <= '9'
              : found == expected || (i == DATE_END && found == ' ');
      if (!fits) {
        return false;
      }
    }
    return true;
  }

  private static boolean isRealDay(String text) {
    int year = 100 * pair(text, 0) + pair(text, 2);
    int month = pair(text, 5);
    int day = pair(text, 8);
    return year > 0
        && month > 0
        && month <= 12
        && day > 0
        && day <= Month.of(month).length(Year.isLeap(year));
  }

  private static boolean isRealTime(String text) {
    return pair(text, 11) < 24 && pair(text, 14) < 60 && pair(text, 17) < 60;
  }

  private static int pair(String text, int at) {
    return 10 * (text.charAt(at) - '0') + text.charAt(at + 1) - '0';
  }
}
