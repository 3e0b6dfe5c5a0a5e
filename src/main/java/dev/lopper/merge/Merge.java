package dev.lopper.merge;

import dev.lopper.merge.prune.Placement;
import dev.lopper.run.RunState;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.annotation.JsonSerialize;

/**
 * One flush in the history. Bytes and rows are sums over its jobs.
 *
 * @param pruned whether every MERGE had a predicate
 * @param reason why it failed, or why it was not pruned
 * @param partitions how many the filters of its MERGEs name, or without a predicate read
 * @param bytesHidden whether row-level security hides the bytes of any of its jobs
 * @param modelled whether the bytes come from the sandbox's model, and not from BigQuery
 * @param changes how many changes it took from the inbox
 * @param placement what it guessed, missed and found; null until it is done
 */
public record Merge(
    long id,
    RunState state,
    boolean pruned,
    @Nullable String reason,
    int partitions,
    long bytesProcessed,
    long bytesBilled,
    boolean bytesHidden,
    long slotMillis,
    long inserted,
    long updated,
    long deleted,
    boolean modelled,
    long changes,
    long settingsVersion,
    Instant startedAt,
    @Nullable Instant endedAt,
    @Nullable Long durationMillis,
    @Nullable Instant oldestChangeAt,
    @JsonSerialize(converter = PlacementSummary.Converter.class)
        @Schema(implementation = PlacementSummary.class)
        @Nullable Placement placement,
    List<JobSummary> jobs) {}
