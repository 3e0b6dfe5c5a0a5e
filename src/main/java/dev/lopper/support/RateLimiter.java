package dev.lopper.support;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/** A steady rate for each key, on this replica. A key that has been quiet may catch up at once. */
public final class RateLimiter<K> {
  private final long spacing;
  private final long credit;
  private final LongSupplier nanos;

  /** Each use pushes its key's time on; one that is further ahead than the credit must wait. */
  private final Map<K, Long> spentUntil = new HashMap<>();

  private long sweptAt;

  /** {@code nanos} is a time that never goes back, such as {@link System#nanoTime}. */
  public RateLimiter(Duration spacing, long burst, LongSupplier nanos) {
    this.spacing = spacing.toNanos();
    this.credit = this.spacing * (burst - 1);
    this.nanos = nanos;
    this.sweptAt = nanos.getAsLong();
  }

  /** Counts a use and gives zero, or counts nothing and gives the time to wait. */
  public synchronized Duration use(K key) {
    long now = nanos.getAsLong();
    if (now - sweptAt > credit) {
      spentUntil.values().removeIf(until -> until - now < 0);
      sweptAt = now;
    }
    long ahead = Math.max(0, spentUntil.getOrDefault(key, now) - now);
    if (ahead > credit) {
      return Duration.ofNanos(ahead - credit);
    }
    spentUntil.put(key, now + ahead + spacing);
    return Duration.ZERO;
  }

  public synchronized void suspend(K key, Duration time) {
    spentUntil.put(key, nanos.getAsLong() + credit + time.toNanos());
  }
}
