package dev.lopper.insight.advice;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.lopper.schema.Granularity;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What would make a table cheaper or safer. Every figure in it is an estimate.
 *
 * @param merges how many of the latest merges it is based on
 * @param since when the first of their changes was accepted
 * @param sizesReadAt null if partitions are taken to be of equal size, since their sizes were not
 *     read
 * @param limits null if the table is not partitioned
 * @param options the cost of each granularity, or of the one layout that the table can have
 */
public record Advice(
    boolean modelled,
    int merges,
    @Nullable Instant since,
    @Nullable Instant sizesReadAt,
    List<Tip> items,
    @Nullable Limits limits,
    List<Option> options) {

  /**
   * One piece of advice.
   *
   * @param link the page on which to act, if there is one
   */
  public record Tip(
      Code code, String title, String message, @Nullable String link, @Nullable String action) {}

  /** What a tip is about, the most pressing first. */
  public enum Code {
    PARTITION_LIMIT,
    JOB_LIMIT,
    PREDICATE_OFF,
    NOT_PARTITIONED,
    MOVING_COLUMN,
    STABLE,
    REPLICA_IDENTITY,
    FINER_PARTITIONS,
    SMALL_PARTITIONS,
    TABLE_TOO_SMALL;

    public boolean pressing() {
      return compareTo(MOVING_COLUMN) <= 0;
    }
  }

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
   * A range, where it is not known how changes would spread over finer partitions. The dollars are
   * null under capacity pricing.
   */
  public record DailyCost(
      @Schema(type = "string", example = "PT5M") Duration flushInterval,
      boolean current,
      double mergesPerDay,
      long leastBytes,
      long mostBytes,
      @Nullable Double leastDollars,
      @Nullable Double mostDollars) {}

  @JsonProperty
  public String method() {
    return "The latest merges are replayed with the predicate on, joined or split to fit each flush"
        + " interval. Each is charged the whole of the partitions that it touches, 20 MiB at least,"
        + " and its look-ups. For finer partitions than today's, the low figure has a partition's"
        + " changes in one of its parts, and the high one has them spread evenly. A history shorter"
        + " than an interval understates what that interval would touch.";
  }
}
