package dev.lopper.run;

import java.time.Duration;

/** How long a flush or an operation waits before it tries again. */
public final class Backoff {
  public static final Duration SHORTEST = Duration.ofSeconds(1);
  static final Duration LONGEST = Duration.ofMinutes(1);

  private Backoff() {}

  /** Doubles up to a minute. A first wait that is longer than that stays as it is. */
  public static Duration after(Duration firstWait, int earlierFailures) {
    return after(
        firstWait, earlierFailures, firstWait.compareTo(LONGEST) > 0 ? firstWait : LONGEST);
  }

  public static Duration after(Duration firstWait, int earlierFailures, Duration longest) {
    Duration doubled = firstWait.multipliedBy(1L << Math.min(earlierFailures, 20));
    return doubled.compareTo(longest) < 0 ? doubled : longest;
  }
}
