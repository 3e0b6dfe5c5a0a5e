package dev.lopper.merge.prune;

import dev.lopper.inbox.QuarantineUpdate;
import dev.lopper.schema.Adjustments;
import dev.lopper.table.AlertKind;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that is to be recorded of a batch that has been applied.
 *
 * @param pruned whether every MERGE had a predicate
 * @param reason why not, or why there was no MERGE
 * @param partitions how many the MERGEs admitted
 * @param indexUpdate null if the key index must be caught up instead
 */
public record MergeOutcome(
    boolean pruned,
    @Nullable String reason,
    int partitions,
    Placement placement,
    @Nullable IndexUpdate indexUpdate,
    QuarantineUpdate quarantine,
    Adjustments adjustments,
    Map<AlertKind, String> alerts) {}
