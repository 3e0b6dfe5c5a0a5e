package dev.lopper.change;

import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A batch as one change a key. Applying it twice gives the same rows as applying it once.
 *
 * @param truncates whether every stored row is deleted before the changes apply
 * @param truncatedAt when the source committed the first truncate, if that is known
 * @param insertedLiveKey whether an insert came for a key that the batch shows to exist
 * @param wanted the old keys whose stored rows a primary-key update needs, each with a partition
 *     hint
 * @param wantedColumns the columns that are needed of them
 */
public record CollapsedBatch(
    List<NetChange> changes,
    boolean truncates,
    @Nullable Instant truncatedAt,
    boolean insertedLiveKey,
    List<Row> wanted,
    Set<String> wantedColumns) {}
