package dev.lopper.schema;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An INTERVAL: months, days and microseconds, each with its own sign. */
public record Interval(long months, long days, long micros) {
  private static final long SECOND = 1_000_000;
  private static final long MINUTE = 60 * SECOND;
  private static final long HOUR = 60 * MINUTE;
  private static final long MAX_MONTHS = 120_000;
  private static final long MAX_DAYS = 3_660_000;
  private static final long MAX_MICROS = 87_840_000 * HOUR;
  private static final Pattern BIGQUERY =
      Pattern.compile(
          "([+-]?)(\\d{1,9})-(\\d{1,9}) ([+-]?\\d{1,9})"
              + " ([+-]?)(\\d{1,9}):(\\d{1,2}):(\\d{1,2})(?:\\.(\\d{1,30}))?");
  private static final Pattern ISO =
      Pattern.compile(
          "P(?=.)(?:(-?\\d{1,9})Y)?(?:(-?\\d{1,9})M)?(?:(-?\\d{1,9})W)?(?:(-?\\d{1,9})D)?"
              + "(?:T(?=.)(?:(-?\\d{1,9})H)?(?:(-?\\d{1,9})M)?"
              + "(?:(-?)(\\d{1,12})(?:\\.(\\d{1,30}))?S)?)?");

  private static final Pattern PSQL =
      Pattern.compile(
          "(?:([+-]?\\d{1,9}) years? )?(?:([+-]?\\d{1,9}) mons? )?(?:([+-]?\\d{1,9}) days? )?"
              + "(?:([+-]?)(\\d{1,9}):(\\d{2}):(\\d{2})(?:\\.(\\d{1,30}))? )?");

  public Interval {
    if (Math.abs(months) > MAX_MONTHS
        || Math.abs(days) > MAX_DAYS
        || Math.abs(micros) > MAX_MICROS) {
      throw new BadValueException(
          "The interval is longer than the 10,000 years that BigQuery can hold.");
    }
  }

  /** Reads BigQuery's {@code Y-M D H:M:S}, an ISO 8601 duration, or what psql prints. */
  public static Interval parse(String text) {
    return parse(text, Adjuster.EXACT);
  }

  static Interval parse(String text, Adjuster adjuster) {
    Matcher own = BIGQUERY.matcher(text);
    if (own.matches()) {
      long clock = part(own, 6) * HOUR + part(own, 7) * MINUTE + seconds(own, 8, text, adjuster);
      return new Interval(
          sign(own, 1) * (part(own, 2) * 12 + part(own, 3)), part(own, 4), sign(own, 5) * clock);
    }
    Matcher iso = ISO.matcher(text);
    if (iso.matches()) {
      return new Interval(
          part(iso, 1) * 12 + part(iso, 2),
          part(iso, 3) * 7 + part(iso, 4),
          part(iso, 5) * HOUR
              + part(iso, 6) * MINUTE
              + sign(iso, 7) * seconds(iso, 8, text, adjuster));
    }
    Matcher psql = PSQL.matcher(text + " ");
    if (psql.matches()) {
      long clock = part(psql, 5) * HOUR + part(psql, 6) * MINUTE + seconds(psql, 7, text, adjuster);
      return new Interval(part(psql, 1) * 12 + part(psql, 2), part(psql, 3), sign(psql, 4) * clock);
    }
    Forever end =
        Forever.named(text)
            .orElseThrow(
                () ->
                    BadValueException.of(
                        text,
                        "is not an INTERVAL. Write it like 1-2 3 4:05:06 or P1Y2M3DT4H5M6S."));
    adjuster.clamp(text);
    int sign = end == Forever.FUTURE ? 1 : -1;
    return new Interval(sign * MAX_MONTHS, sign * MAX_DAYS, sign * MAX_MICROS);
  }

  private static long seconds(Matcher parts, int group, String text, Adjuster adjuster) {
    String fraction = parts.group(group + 1);
    if (Times.isFiner(fraction)) {
      adjuster.truncate(text);
    }
    return part(parts, group) * SECOND + Times.micros(fraction);
  }

  private static long part(Matcher parts, int group) {
    String digits = parts.group(group);
    return digits == null ? 0 : Long.parseLong(digits);
  }

  private static int sign(Matcher parts, int group) {
    return "-".equals(parts.group(group)) ? -1 : 1;
  }

  public String text() {
    long clock = Math.abs(micros);
    return String.format(
        Locale.ROOT,
        "%s%d-%d %d %s%d:%d:%d%s",
        months < 0 ? "-" : "",
        Math.abs(months) / 12,
        Math.abs(months) % 12,
        days,
        micros < 0 ? "-" : "",
        clock / HOUR,
        clock % HOUR / MINUTE,
        clock % MINUTE / SECOND,
        clock % SECOND == 0 ? "" : String.format(Locale.ROOT, ".%06d", clock % SECOND));
  }

  /** As an ISO 8601 duration, in which each part has its own sign. */
  public String isoText() {
    return "P%sY%sM%sDT%sH%sM%sS"
        .formatted(
            months / 12,
            months % 12,
            days,
            micros / HOUR,
            micros % HOUR / MINUTE,
            BigDecimal.valueOf(micros % MINUTE, 6).stripTrailingZeros().toPlainString());
  }

  /** What BigQuery compares: a month is 30 days, and a day 24 hours. */
  public BigInteger length() {
    return BigInteger.valueOf(months * 30 + days)
        .multiply(BigInteger.valueOf(24 * HOUR))
        .add(BigInteger.valueOf(micros));
  }
}
