package dev.lopper.schema;

import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Locale;

/** The span of one time partition. */
public enum Granularity {
  HOURLY(ChronoUnit.HOURS, "uuuu-MM-dd HH:mm".length()),
  DAILY(ChronoUnit.DAYS, "uuuu-MM-dd".length()),
  MONTHLY(ChronoUnit.MONTHS, "uuuu-MM".length()),
  YEARLY(ChronoUnit.YEARS, "uuuu".length());

  private final ChronoUnit unit;
  private final int labelLength;

  Granularity(ChronoUnit unit, int labelLength) {
    this.unit = unit;
    this.labelLength = labelLength;
  }

  public ChronoUnit unit() {
    return unit;
  }

  /** BigQuery's name for the unit, such as DAY. */
  public String datePart() {
    return unit.name().replaceFirst("S$", "");
  }

  public boolean suits(Type type) {
    return type.partitionsByTime() && (this != HOURLY || type != Type.DATE);
  }

  public String word() {
    return name().toLowerCase(Locale.ROOT);
  }

  String label(LocalDateTime start) {
    return start.toString().replace('T', ' ').substring(0, labelLength);
  }
}
