package dev.lopper.insight.details;

import dev.lopper.bigquery.DestinationClient;
import dev.lopper.schema.LiveTable;
import dev.lopper.table.ReplicatedTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that can be learnt of a table for free.
 *
 * @param sizes null until they have been read for the target as it is now
 * @param settings those under which it merges now
 * @param merges the latest under the present partitioning, newest first
 */
public record Inspection(
    ReplicatedTable table,
    DestinationClient client,
    LiveTable live,
    @Nullable PartitionSizes sizes,
    MergeSettings settings,
    List<RecentMerge> merges) {}
