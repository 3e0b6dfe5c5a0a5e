package dev.lopper.merge.prune;

import dev.lopper.schema.PartitionSet;
import java.util.function.ToLongFunction;

/**
 * Chooses the next partitions to search: the newest unread ones that fit a budget of bytes. Sizes
 * come from dry runs, which are free, so gaps and uneven partitions do not throw it off.
 */
final class LookupWindows {
  /** A window this full is not worth another dry run. */
  private static final double FULL_ENOUGH = 0.7;

  private LookupWindows() {}

  /**
   * The last window is all that is unread, __NULL__ and __UNPARTITIONED__ included.
   *
   * @param newest the ordinal at which the table's rows probably end
   * @param filledPartitions about how many partitions hold rows
   */
  static PartitionSet next(
      PartitionSet unread,
      long budget,
      int newest,
      long filledPartitions,
      ToLongFunction<PartitionSet> measure) {
    long unreadBytes = unread.runs().isEmpty() ? 0 : measure.applyAsLong(unread);
    if (unreadBytes <= budget) {
      return unread;
    }
    // The window from `fits` on is within the budget, and that from `tooBig` on is not.
    int top = unread.runs().get(unread.runs().size() - 1).to();
    int fits = top;
    int tooBig = -1;
    long fitBytes = 0;
    long likelyWidth = Math.max(1, (long) ((double) budget / unreadBytes * filledPartitions));
    long probe = Math.min(top, newest + 1) - likelyWidth;
    for (long stride = Math.max(1, likelyWidth / 4);
        fits - tooBig > 1 && fitBytes < FULL_ENOUGH * budget;
        stride *= 2) {
      int edge = (int) Math.max(tooBig + 1, Math.min(fits - 1, probe));
      long bytes = measure.applyAsLong(unread.from(edge));
      if (bytes <= budget) {
        fits = edge;
        fitBytes = bytes;
      } else {
        tooBig = edge;
      }
      if (fits < top && tooBig >= 0) {
        probe = (fits + tooBig) / 2L;
      } else {
        probe = fits < top ? fits - stride : tooBig + stride;
      }
    }
    int edge = fitBytes > 0 ? fits : tooBig;
    return edge < 0 ? unread : unread.from(edge);
  }
}
