package dev.lopper.insight.cost;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * What some runs billed, from their jobs' statistics, and an estimate of what pruning saved.
 *
 * @param lookupBytes the part of the bytes billed that went on look-ups
 * @param otherBytes the part that went on anything but merging, such as backfills
 * @param unprunedBytes an estimate of what the merges would have billed without a predicate
 * @param savedDollars an estimate; null under capacity pricing, or if all merges' bytes are hidden
 * @param hiddenRuns for how many runs row-level security hides bytes. The sums lack those bytes,
 *     and such a merge counts as saving nothing
 * @param dollarsHidden whether the dollars lack them too. Slot time is never hidden
 * @param modelled whether any of the bytes come from the sandbox's model
 */
public record Cost(
    long merges,
    long bytesProcessed,
    long bytesBilled,
    long slotMillis,
    double dollars,
    long lookupBytes,
    long otherBytes,
    long unprunedBytes,
    @Nullable Double savedDollars,
    boolean modelled,
    long hiddenRuns,
    boolean dollarsHidden) {

  public static final Cost NONE = new Cost(0, 0, 0, 0, 0, 0, 0, 0, null, false, 0, false);

  /** An estimate, net of look-ups. It is negative where they cost more than pruning saved. */
  @JsonProperty
  public long savedBytes() {
    return unprunedBytes - (bytesBilled - otherBytes);
  }

  @JsonProperty
  public @Nullable Double savedFraction() {
    return unprunedBytes == 0 ? null : (double) savedBytes() / unprunedBytes;
  }

  public boolean bytesHidden() {
    return hiddenRuns > 0;
  }

  public Cost plus(Cost other) {
    return new Cost(
        merges + other.merges,
        bytesProcessed + other.bytesProcessed,
        bytesBilled + other.bytesBilled,
        slotMillis + other.slotMillis,
        dollars + other.dollars,
        lookupBytes + other.lookupBytes,
        otherBytes + other.otherBytes,
        unprunedBytes + other.unprunedBytes,
        sum(savedDollars, other.savedDollars),
        modelled || other.modelled,
        hiddenRuns + other.hiddenRuns,
        dollarsHidden || other.dollarsHidden);
  }

  private static @Nullable Double sum(@Nullable Double one, @Nullable Double other) {
    if (one == null) {
      return other;
    }
    return other == null ? one : one + other;
  }
}
