package dev.lopper.merge;

import dev.lopper.merge.prune.FlushPlan;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A flush that is under way, over its table's segments up to {@code lastSegment}.
 *
 * @param repeats whether a failed flush may already have applied some of these changes
 * @param batchTime when the first flush of these changes started
 * @param plan null until one has been made
 */
record Flush(
    long runId,
    long tableId,
    long lastSegment,
    boolean repeats,
    boolean hasFormerRows,
    Instant batchTime,
    @Nullable FlushPlan plan) {}
