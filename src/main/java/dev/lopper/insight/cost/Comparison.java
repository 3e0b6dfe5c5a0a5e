package dev.lopper.insight.cost;

import dev.lopper.access.FieldChange;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table's merges on either side of one change to its settings.
 *
 * @param changes the settings that differ between the two sides
 * @param before under the last earlier settings that merged anything; null if there are none
 * @param after null until these settings have merged
 */
public record Comparison(
    long version,
    Instant savedAt,
    String savedBy,
    List<FieldChange> changes,
    @Nullable Side before,
    @Nullable Side after) {

  /**
   * Averages for one merge, over up to a week next to the change.
   *
   * @param freshnessMillis from accepting a batch's oldest change to the end of its merge
   */
  public record Side(
      long merges,
      double changes,
      double bytesProcessed,
      double bytesBilled,
      double dollars,
      double partitions,
      double slotMillis,
      double durationMillis,
      double freshnessMillis,
      boolean modelled,
      boolean bytesHidden,
      boolean dollarsHidden) {}
}
