package dev.lopper.operation.verify;

import dev.lopper.bigquery.PartitionCounts;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a comparison did and did not look at. Each partition with rows is in one of the groups. */
@Schema(name = "VerificationCoverage")
public record Coverage(
    @Schema(description = "The columns that digests and row comparisons cover.")
        List<String> columns,
    List<SkippedColumn> skippedColumns,
    PartitionGroup equalByDigest,
    PartitionGroup comparedByRows,
    PartitionGroup onlyCounted,
    @Schema(description = "The source's rows in partitions that have expired in BigQuery.")
        long expiredRows,
    @Schema(description = "The target's soft-deleted rows. Only digests count them.")
        @Nullable Long softDeletedRows) {

  /** A column whose values were not compared. */
  public record SkippedColumn(String name, SkipReason reason) {}

  /** Why not. */
  public enum SkipReason {
    EXCLUDED("excluded"),
    ONLY_IN_TARGET("only the target has it"),
    NOT_SENT("the source does not replicate it"),
    IGNORED("newColumns is IGNORE"),
    MISSING_FROM_TARGET("missing from the target");

    private final String words;

    SkipReason(String words) {
      this.words = words;
    }

    public String words() {
      return words;
    }
  }

  /** Some partitions, named in runs such as {@code 2026-05-20 to 2026-05-22}. */
  public record PartitionGroup(int count, long sourceRows, List<String> partitions) {
    static PartitionGroup of(
        List<Partition> partitions, PartitionCounts inSource, @Nullable Partitioning by) {
      return new PartitionGroup(
          partitions.size(),
          partitions.stream().mapToLong(inSource::in).sum(),
          by == null
              ? partitions.stream().map(only -> ChosenPartitions.ALL).toList()
              : by.labels(PartitionSet.of(partitions)));
    }
  }

  /** Whether it covers every value that the target should hold. */
  boolean whole() {
    return onlyCounted.count() == 0
        && skippedColumns.stream().noneMatch(c -> c.reason() == SkipReason.MISSING_FROM_TARGET);
  }
}
