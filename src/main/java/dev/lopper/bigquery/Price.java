package dev.lopper.bigquery;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An estimate of what an action would bill. Making it costs nothing.
 *
 * @param dollars null where the destination pays for slot time, which no dry run foretells
 * @param modelled whether the bytes are the sandbox's, which are modelled and not measured
 * @param bytesHidden whether row-level security hid the bytes of a dry run, for which the size of
 *     the whole table stands in
 * @param overLimit whether a statement may exceed the table's {@code maximumBytesBilled}
 */
public record Price(
    long estimatedBytes,
    @Nullable BigDecimal dollars,
    boolean modelled,
    boolean overLimit,
    boolean bytesHidden,
    List<Part> parts) {
  /**
   * One statement, or a few alike.
   *
   * @param method how the estimate was made
   * @param ifNeeded whether it runs only in some cases, and so is not in the total
   */
  public record Part(String what, long estimatedBytes, String method, boolean ifNeeded) {
    /** Rounds up to BigQuery's minimum for that many tables, unless nothing is read. */
    public static Part of(String what, long bytes, int tables, String method) {
      long least = tables * Pricing.MINIMUM_PER_TABLE;
      if (bytes == 0) {
        return new Part(what, 0, method + " It reads nothing, so it is free.", false);
      }
      return bytes < least
          ? new Part(what, least, method + " Raised to the minimum bill.", false)
          : new Part(what, bytes, method, false);
    }

    public Part onlyIfNeeded() {
      return new Part(what, estimatedBytes, method, true);
    }
  }

  public static Price of(
      Destination destination, @Nullable Long limit, boolean bytesHidden, List<Part> parts) {
    long total = parts.stream().filter(p -> !p.ifNeeded()).mapToLong(Part::estimatedBytes).sum();
    Double cost = Pricing.of(destination).ofBytes(total);
    BigDecimal dollars =
        cost == null ? null : BigDecimal.valueOf(cost).setScale(6, RoundingMode.HALF_UP);
    boolean overLimit = limit != null && parts.stream().anyMatch(p -> p.estimatedBytes() > limit);
    return new Price(
        total, dollars, destination.modelled(), overLimit, bytesHidden, List.copyOf(parts));
  }
}
