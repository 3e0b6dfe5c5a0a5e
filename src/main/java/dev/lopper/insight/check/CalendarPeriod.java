package dev.lopper.insight.check;

import dev.lopper.bigquery.sql.Sql;
import dev.lopper.schema.Type;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The day, month, quarter or year that a function of the partition column names.
 *
 * @param months its length, or 0 for a day
 * @param zone the time zone as the statement writes it; null for UTC, or a column without zones
 * @param pattern how its values are written, in the letters of {@link DateTimeFormatter}
 */
record CalendarPeriod(int months, @Nullable String zone, String pattern) {
  private static final String DATE = "uuuu-MM-dd";
  private static final Map<String, Integer> UNITS =
      Map.of("DAY", 0, "MONTH", 1, "QUARTER", 3, "YEAR", 12);
  private static final Pattern FORMAT = Pattern.compile("'(%Y(?:[-/]?%m(?:[-/]?%d)?)?)'");
  private static final Pattern LITERAL =
      Pattern.compile("(?i)(?:DATE |DATETIME )?'([-/\\d]+)'|(\\d{4})");

  /** Empty unless the term's value changes exactly where such a period ends. */
  static Optional<CalendarPeriod> of(Term term, Type columnType) {
    List<Term> arguments = term.arguments();
    if (term.kind() == Term.Kind.PARTITION_COLUMN) {
      return Optional.of(new CalendarPeriod(0, null, DATE)).filter(day -> columnType == Type.DATE);
    }
    if (arguments.isEmpty() || columnType == Type.INT64) {
      return Optional.empty();
    }
    return switch (term.name()) {
      case "DATE", "CAST AS DATE", "EXTRACT DATE" -> within(term, 0, 1, columnType);
      case "EXTRACT YEAR" ->
          within(term, 0, 1, columnType).map(inner -> new CalendarPeriod(12, inner.zone, "uuuu"));
      case "DATE_TRUNC", "DATETIME_TRUNC", "TIMESTAMP_TRUNC" ->
          // With a zone it gives an instant, whose date is that of UTC again.
          arguments.size() != 2
              ? Optional.empty()
              : Optional.ofNullable(UNITS.get(term.argument(1).text().toUpperCase(Locale.ROOT)))
                  .flatMap(
                      months ->
                          within(term, 0, 2, columnType)
                              .map(
                                  inner ->
                                      new CalendarPeriod(
                                          Math.max(months, inner.months), inner.zone, DATE)));
      case "FORMAT_DATE", "FORMAT_DATETIME", "FORMAT_TIMESTAMP" -> formatted(term, columnType);
      default -> Optional.empty();
    };
  }

  private static Optional<CalendarPeriod> formatted(Term call, Type columnType) {
    Matcher format = FORMAT.matcher(call.argument(0).text().replace("%F", "%Y-%m-%d"));
    if (!format.matches() || call.arguments().size() < 2) {
      return Optional.empty();
    }
    String pattern = format.group(1).replace("%Y", "uuuu").replace("%m", "MM").replace("%d", "dd");
    int months = pattern.contains("d") ? 0 : pattern.contains("M") ? 1 : 12;
    return within(call, 1, 2, columnType)
        .map(inner -> new CalendarPeriod(Math.max(months, inner.months), inner.zone, pattern));
  }

  /** The period of a call's argument, which is the day if that is the column itself. */
  private static Optional<CalendarPeriod> within(
      Term call, int position, int zonePosition, Type columnType) {
    Term value = call.argument(position);
    int count = call.arguments().size();
    if (value.kind() == Term.Kind.PARTITION_COLUMN) {
      Term zone = count == zonePosition + 1 ? call.argument(zonePosition) : null;
      return count > zonePosition + 1 || (zone != null && zone.kind() != Term.Kind.CONSTANT)
          ? Optional.empty()
          : Optional.of(new CalendarPeriod(0, zone == null ? null : zone.text(), DATE));
    }
    if (count > zonePosition) {
      return Optional.empty();
    }
    return value.name().matches("(CAST AS |EXTRACT )?DATETIME") && !value.arguments().isEmpty()
        ? within(value, 0, 1, columnType)
        : of(value, columnType).filter(inner -> inner.pattern.equals(DATE));
  }

  /** The first day of the period that a literal names; empty if it is no value of the function. */
  Optional<LocalDate> start(Term literal) {
    Matcher value = LITERAL.matcher(literal.text());
    if (!value.matches()) {
      return Optional.empty();
    }
    try {
      LocalDate day =
          LocalDate.parse(
              Objects.requireNonNullElse(value.group(1), value.group(2)),
              new DateTimeFormatterBuilder()
                  .appendPattern(pattern)
                  .parseDefaulting(ChronoField.MONTH_OF_YEAR, 1)
                  .parseDefaulting(ChronoField.DAY_OF_MONTH, 1)
                  .toFormatter(Locale.ROOT)
                  .withResolverStyle(ResolverStyle.STRICT));
      boolean first =
          months == 0 || (day.getDayOfMonth() == 1 && (day.getMonthValue() - 1) % months == 0);
      return Optional.of(day).filter(any -> first && day.getYear() >= 1000 && day.getYear() < 9999);
    } catch (DateTimeException notSuchAValue) {
      return Optional.empty();
    }
  }

  LocalDate next(LocalDate start) {
    return months == 0 ? start.plusDays(1) : start.plusMonths(months);
  }

  /** The moment at which a day begins, as a constant of the column's type. */
  String bound(LocalDate day, Type columnType) {
    return zone == null
        ? Sql.literal(columnType, day.toString())
        : "TIMESTAMP('%s', %s)".formatted(day, zone);
  }
}
