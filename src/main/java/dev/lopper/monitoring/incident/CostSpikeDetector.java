package dev.lopper.monitoring.incident;

import java.util.List;

/**
 * The bytes billed for a table's latest merges, newest first.
 *
 * @param trifle an excess so small that it is worth nobody's time
 */
record CostSpikeDetector(List<Long> newestFirst, long trifle) {
  /** The latest merge, and those that say what is usual. */
  static final int NEEDED = 21;

  private static final int MIN_TO_JUDGE_BY = 5;
  private static final int TIMES_THE_USUAL = 10;
  private static final int CALM_MERGES = 10;

  /** The median of those before the latest, so that a lasting change becomes the usual. */
  long usual() {
    List<Long> earlier = newestFirst.stream().skip(1).sorted().toList();
    return earlier.get(earlier.size() / 2);
  }

  boolean latestIsCostly() {
    return anyCostly(1);
  }

  /** One ordinary merge does not end the matter, or every other one could raise it again. */
  boolean areCalm() {
    return !anyCostly(CALM_MERGES);
  }

  private boolean anyCostly(int latest) {
    if (newestFirst.size() <= MIN_TO_JUDGE_BY) {
      return false;
    }
    long limit = Math.max(usual() * TIMES_THE_USUAL, usual() + trifle);
    return newestFirst.stream().limit(latest).anyMatch(bytes -> bytes > limit);
  }
}
