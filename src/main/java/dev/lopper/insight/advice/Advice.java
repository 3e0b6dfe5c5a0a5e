package dev.lopper.insight.advice;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.lopper.bigquery.PhysicalStorage;
import dev.lopper.schema.Granularity;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What would make a table cheaper or safer. Every tip about cost comes from {@code comparison}.
 *
 * @param merges how many of the latest merges it is based on
 * @param since when the first of their changes was accepted
 * @param sizesReadAt null if partitions are taken to be of equal size, since their sizes were not
 *     read
 * @param now what a day of merges costs under the present settings; null until the table has merged
 * @param measured whether that is what its merges billed. If not, it is estimated, because their
 *     bytes are hidden or none has run under these settings
 * @param comparison each change that could be made, cheapest first. Their savings do not add up
 * @param liveView null unless the comparison has the table both with and without a live view
 * @param physicalStorage null unless the dataset bills physical bytes
 * @param limits null if the table is not partitioned
 * @param options the cost with the predicate on at each granularity, or of the one layout that the
 *     table can have
 */
public record Advice(
    boolean modelled,
    int merges,
    @Nullable Instant since,
    @Nullable Instant sizesReadAt,
    @Nullable DailyCost now,
    boolean measured,
    boolean bytesHidden,
    List<Tip> items,
    List<Alternative> comparison,
    @Nullable LiveViewPrice liveView,
    @Nullable PhysicalStorage physicalStorage,
    @Nullable Limits limits,
    List<Option> options) {

  /**
   * One piece of advice.
   *
   * @param link the page on which to act, if there is one
   * @param saving null for a warning or a note
   */
  public record Tip(
      Code code,
      String title,
      String message,
      @Nullable String link,
      @Nullable String action,
      @Nullable Saving saving) {}

  /** What a tip is about, the most pressing first. */
  public enum Code {
    PARTITION_LIMIT,
    JOB_LIMIT,
    PREDICATE_OFF,
    NOT_PARTITIONED,
    MOVING_COLUMN,
    PREDICATE_COSTS_MORE,
    KEY_INDEX,
    STABLE,
    REPLICA_IDENTITY,
    FINER_PARTITIONS,
    LONGER_INTERVAL,
    LIVE_VIEW,
    SMALL_PARTITIONS,
    TABLE_TOO_SMALL;

    public boolean pressing() {
      return compareTo(MOVING_COLUMN) <= 0;
    }
  }

  /** How much less a day would cost than it does now. It is negative where it would cost more. */
  public record Saving(
      long leastBytes,
      long mostBytes,
      @Nullable Double leastDollars,
      @Nullable Double mostDollars) {}

  /**
   * One change to the table, with everything else as it is.
   *
   * @param oneOffBytes what making the change bills
   * @param link the page on which to make it, if there is one
   */
  public record Alternative(
      ChangeKind change,
      String title,
      DailyCost cost,
      Saving saving,
      long oneOffBytes,
      @Nullable String link) {}

  /** What an alternative changes. */
  public enum ChangeKind {
    PREDICATE_ON,
    PREDICATE_OFF,
    KEY_INDEX,
    STABLE_COLUMN,
    BEFORE_IMAGES,
    FINER_PARTITIONS,
    COARSER_PARTITIONS,
    OTHER_COLUMN,
    LONGER_INTERVAL,
    LIVE_VIEW_ON,
    LIVE_VIEW_OFF
  }

  /**
   * What queries pay for a live view, which the comparison leaves out.
   *
   * @param recentBytes the average size of the table of recent changes, at most
   * @param extraBytesPerQuery the most that a query of one typical partition bills beyond the same
   *     query of the table
   * @param leastBreakEvenQueries how many such queries a day use up the least that it saves on
   *     merges
   * @param mostBreakEvenQueries how many use up the most
   */
  public record LiveViewPrice(
      boolean on,
      @Schema(type = "string", example = "PT6H") Duration mergeInterval,
      long recentBytes,
      long extraBytesPerQuery,
      @Nullable Double extraDollarsPerQuery,
      long leastBreakEvenQueries,
      long mostBreakEvenQueries) {}

  /**
   * How far the table is from the limits on partitions.
   *
   * @param daysLeft until the table has 10,000; null if expiry or a range keeps it from that
   * @param widestMerge the most partitions that a recent merge touched, of 4,000 allowed to a job
   * @param jobsToRewrite how many jobs a backfill or a repartition of the whole table takes
   */
  public record Limits(
      long partitions,
      long partitionsLeft,
      @Nullable Long daysLeft,
      int widestMerge,
      long jobsToRewrite) {}

  /**
   * One way to partition the table, and its cost at each flush interval.
   *
   * @param granularity null for integer ranges, and for a table without partitions
   * @param link the page that repartitions to it; null if it is current or has too many partitions
   */
  public record Option(
      @Nullable Granularity granularity,
      boolean current,
      long partitions,
      long typicalPartitionBytes,
      boolean overLimit,
      @Nullable String link,
      List<DailyCost> costs) {}

  /**
   * A range, where it is not known where changes would fall. The dollars are null under capacity
   * pricing.
   *
   * @param storageDollars at most, for keeping what the day's merges rewrite. The dollars include
   *     it. Null unless the dataset bills physical bytes
   */
  public record DailyCost(
      @Schema(type = "string", example = "PT5M") Duration flushInterval,
      boolean current,
      double mergesPerDay,
      long leastBytes,
      long mostBytes,
      @Nullable Double leastDollars,
      @Nullable Double mostDollars,
      @Nullable Double storageDollars) {}

  @JsonProperty
  public String method() {
    return "Now is what the latest merges billed, scaled to a day. For each option they are replayed,"
        + " joined or split to fit its interval, and charged the partitions that they touch, 20 MiB"
        + " at least, and the look-ups that would remain. A range shows what the history cannot tell,"
        + " such as where changes fall in other partitions.";
  }
}
