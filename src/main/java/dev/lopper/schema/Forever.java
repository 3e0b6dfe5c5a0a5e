package dev.lopper.schema;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;

/**
 * The ends of time, as other systems write them. Any other year that BigQuery lacks is a typing
 * error, a wrong unit or a real date, which the nearest moment would misstate.
 */
public enum Forever {
  PAST(
      "-infinity",
      LocalDateTime.of(1, 1, 1, 0, 0),
      Set.of(
          -4_711L, // Oracle
          -4_712L, // PostgreSQL, as documented
          -4_713L, // PostgreSQL, in fact
          -9_999L, // Rust's time
          -262_143L, // Rust's chrono
          -262_144L,
          -271_821L, // JavaScript
          -290_308L, // 64 bits of microseconds
          -5_877_611L, // Debezium's dates
          -5_877_641L, // 32 bits of days
          -292_275_055L, // 64 bits of milliseconds
          292_269_055L, // The same through java.util.Date, which loses the era
          -999_999_999L, // java.time
          -1_000_000_000L)),
  FUTURE(
      "infinity",
      LocalDateTime.of(9999, 12, 31, 23, 59, 59, 999_999_000),
      Set.of(
          99_999L,
          262_142L, // Rust's chrono
          262_143L,
          275_760L, // JavaScript
          294_247L, // 64 bits of microseconds
          294_276L, // PostgreSQL's timestamps
          5_874_897L, // PostgreSQL's dates
          5_877_611L, // Debezium's dates
          5_881_580L, // 32 bits of days
          292_278_994L, // 64 bits of milliseconds
          999_999_999L, // java.time
          1_000_000_000L,
          292_277_026_596L)); // 64 bits of seconds

  /** A time zone, rounding or the Julian calendar moves the first or last day by less. */
  private static final int DAYS_OF_DRIFT = 2;

  private static final LocalDate FIRST_IN_RFC_3339 = LocalDate.of(0, 1, 1);

  private final String text;
  private final LocalDateTime nearest;

  @SuppressWarnings("ImmutableEnumChecker") // It is made by Set.of.
  private final Set<Long> years;

  Forever(String text, LocalDateTime nearest, Set<Long> years) {
    this.text = text;
    this.nearest = nearest;
    this.years = years;
  }

  /** As PostgreSQL writes it. */
  public String text() {
    return text;
  }

  /** The first or last moment that BigQuery has. */
  LocalDateTime nearest() {
    return nearest;
  }

  static Optional<Forever> named(String text) {
    String name = text.startsWith("+i") || text.startsWith("+I") ? text.substring(1) : text;
    return Arrays.stream(values()).filter(end -> end.text.equalsIgnoreCase(name)).findFirst();
  }

  /** The year is ISO 8601's, in which 1 BC is 0. */
  static Optional<Forever> inYear(long year) {
    return Arrays.stream(values()).filter(end -> end.years.contains(year)).findFirst();
  }

  /** For a day outside the years 1 to 9999. */
  public static Optional<Forever> on(LocalDate day) {
    for (Forever end : values()) {
      if (Math.abs(ChronoUnit.DAYS.between(end.nearest.toLocalDate(), day)) <= DAYS_OF_DRIFT) {
        return Optional.of(end);
      }
    }
    return day.equals(FIRST_IN_RFC_3339) ? Optional.of(PAST) : inYear(day.getYear());
  }
}
