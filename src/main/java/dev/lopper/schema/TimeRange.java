package dev.lopper.schema;

import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A RANGE: half-open, with canonical bounds, null where it is unbounded. */
public record TimeRange(@Nullable String start, @Nullable String end) {
  private static final String UNBOUNDED = "UNBOUNDED";
  // PostgreSQL opens an unbounded start with '('.
  private static final Pattern FORM = Pattern.compile("(?:\\[|\\((?=,))([^,]*),([^,]*)\\)");

  public static TimeRange parse(Column column, String text) {
    return parse(column, text, Adjuster.EXACT);
  }

  static TimeRange parse(Column column, String text, Adjuster adjuster) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches()) {
      throw BadValueException.of(text, "is not a RANGE. Write it like [2026-01-01, 2026-02-01).");
    }
    Type element = Objects.requireNonNullElse(column.traits().rangeOf(), Type.DATE);
    String start = bound(element, parts.group(1).strip(), adjuster);
    String end = bound(element, parts.group(2).strip(), adjuster);
    // Without the closing Z, canonical text sorts in time order.
    if (start != null
        && end != null
        && start.replace("Z", "").compareTo(end.replace("Z", "")) >= 0) {
      throw BadValueException.of(text, "does not start before it ends.");
    }
    return new TimeRange(start, end);
  }

  private static @Nullable String bound(Type element, String text, Adjuster adjuster) {
    return text.isEmpty() || text.equalsIgnoreCase(UNBOUNDED) || text.equalsIgnoreCase("NULL")
        ? null
        : Times.parse(element, text, adjuster);
  }

  public String text() {
    return "[%s, %s)".formatted(start == null ? UNBOUNDED : start, end == null ? UNBOUNDED : end);
  }
}
