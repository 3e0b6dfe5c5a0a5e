package dev.lopper.insight.waste;

import dev.lopper.bigquery.Pricing;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.Partitioning;
import io.swagger.v3.oas.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Whether the merges into a table read all of it, and what a predicate would save. BigQuery does
 * not list the partitions that a job scanned, so both are estimated from bytes.
 *
 * @param bytesPerMerge what the latest merges processed, on average
 * @param prunedBytesPerMerge what they would have processed with a predicate
 * @param likelySavedBytes of those billed in the whole period
 */
@Schema(name = "Diagnosis")
public record WasteDiagnosis(
    Verdict verdict,
    @Nullable String partitioning,
    long tableBytes,
    long bytesPerMerge,
    long prunedBytesPerMerge,
    long likelySavedBytes) {

  /** A table grows, so a full scan of some days ago read less than one would today. */
  private static final double NEARLY_ALL = 0.7;

  /** For merges whose statistics do not say: today's partition and yesterday's. */
  private static final double USUALLY_MODIFIED = 2;

  public enum Verdict {
    /** It is partitioned, and most merges read all of it. */
    FULL_SCAN,
    SOME_FULL_SCANS,
    PRUNED,
    /** It is small, or its merges change most of its partitions. */
    LITTLE_TO_PRUNE,
    NOT_PARTITIONED,
    /** Row-level security hides the bytes of some or all of its merges. */
    HIDDEN,
    /** It has been dropped, or may not be read. */
    UNKNOWN
  }

  static WasteDiagnosis unknown(MergeSpend spend) {
    return new WasteDiagnosis(Verdict.UNKNOWN, null, 0, average(spend), average(spend), 0);
  }

  /** {@code fullScan} is what a MERGE without a predicate reads, apart from what it changes. */
  static WasteDiagnosis of(MergeSpend spend, LiveTable live, long fullScan) {
    Partitioning partitioning = live.definition().partitioning();
    long average = average(spend);
    if (spend.hiddenMerges() > 0) {
      return new WasteDiagnosis(
          Verdict.HIDDEN,
          partitioning == null ? null : partitioning.toString(),
          live.bytes(),
          average,
          average,
          0);
    }
    if (partitioning == null) {
      return new WasteDiagnosis(Verdict.NOT_PARTITIONED, null, live.bytes(), average, average, 0);
    }
    double modified =
        spend.modifiedPartitions() == 0
            ? USUALLY_MODIFIED
            : (double) spend.modifiedPartitions() / spend.merges();
    double needed = Math.min(1, modified / Math.max(1, live.partitions()));
    // Lopper's staging table can outweigh a small target, and make a pruned merge look full.
    boolean stagingDominates =
        spend.lopperMerges() > 0 && live.bytes() <= Pricing.MINIMUM_PER_MERGE;
    if (needed >= NEARLY_ALL || fullScan == 0 || stagingDominates) {
      return new WasteDiagnosis(
          Verdict.LITTLE_TO_PRUNE, partitioning.toString(), live.bytes(), average, average, 0);
    }
    int fullScans = 0;
    double pruned = 0;
    double billed = 0;
    double prunedBilled = 0;
    for (long bytes : spend.latestBytes()) {
      boolean full = bytes >= NEARLY_ALL * fullScan;
      double after = bytes - (full ? Math.min(bytes, fullScan) * (1 - needed) : 0);
      fullScans += full ? 1 : 0;
      pruned += after;
      billed += Pricing.billed((double) bytes, 2);
      prunedBilled += Pricing.billed(after, 2);
    }
    int sampled = spend.latestBytes().size();
    return new WasteDiagnosis(
        verdict(fullScans, sampled),
        partitioning.toString(),
        live.bytes(),
        average,
        Math.round(pruned / sampled),
        Math.round(spend.bytesBilled() * (1 - prunedBilled / billed)));
  }

  private static Verdict verdict(int fullScans, int merges) {
    if (fullScans == 0) {
      return Verdict.PRUNED;
    }
    return 2 * fullScans > merges ? Verdict.FULL_SCAN : Verdict.SOME_FULL_SCANS;
  }

  private static long average(MergeSpend spend) {
    return Math.round(spend.latestBytes().stream().mapToLong(b -> b).average().orElse(0));
  }
}
