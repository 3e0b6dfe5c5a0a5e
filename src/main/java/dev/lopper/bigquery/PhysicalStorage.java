package dev.lopper.bigquery;

import com.google.api.services.bigquery.model.Table;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How a table is stored in a dataset that bills physical bytes. What a statement rewrites stays on
 * the bill through time travel and the fail-safe period.
 *
 * @param compression physical bytes for each logical one; null if BigQuery does not say
 */
public record PhysicalStorage(int retentionDays, @Nullable Double compression) {
  /** Google's list price for active physical storage in the US. */
  private static final double DOLLARS_PER_GIB_DAY = 0.04 / 30;

  private static final double GIB = 1L << 30;
  private static final long DEFAULT_TIME_TRAVEL_HOURS = 168;
  private static final int FAIL_SAFE_DAYS = 7;

  static PhysicalStorage of(@Nullable Long timeTravelHours, Table table) {
    long hours = Objects.requireNonNullElse(timeTravelHours, DEFAULT_TIME_TRAVEL_HOURS);
    long logical = Objects.requireNonNullElse(table.getNumBytes(), 0L);
    long physical =
        Objects.requireNonNullElse(table.getNumTotalPhysicalBytes(), 0L)
            - Objects.requireNonNullElse(table.getNumTimeTravelPhysicalBytes(), 0L);
    return new PhysicalStorage(
        (int) (hours / 24) + FAIL_SAFE_DAYS,
        logical > 0 && physical > 0 ? (double) physical / logical : null);
  }

  /** What keeping so many rewritten logical bytes costs, until they are purged. */
  public double dollars(double rewrittenBytes) {
    return rewrittenBytes
        * Objects.requireNonNullElse(compression, 1.0)
        / GIB
        * retentionDays
        * DOLLARS_PER_GIB_DAY;
  }
}
