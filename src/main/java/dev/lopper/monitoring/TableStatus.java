package dev.lopper.monitoring;

import dev.lopper.merge.index.KeyIndexStatus;
import dev.lopper.merge.live.LiveViewStatus;
import dev.lopper.operation.OperationView;
import dev.lopper.schema.Adjustments;
import dev.lopper.source.SourceStatus;
import dev.lopper.table.Alert;
import dev.lopper.table.Hold;
import dev.lopper.table.Suspension;
import dev.lopper.table.TableState;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a table is doing. A change is pending until its merge is recorded.
 *
 * @param lastError why the table is held, or the failure that is being retried, or its source's
 * @param syncedThrough the source time up to which BigQuery is known to be complete, if any
 * @param sourceState null for a table whose changes are pushed
 * @param adjustedValues the values that were stored in the nearest form that BigQuery holds
 * @param liveView null unless the table has one
 * @param suspensions why merges do not rely on trustInserts or on a stable partition column
 * @param operation the backfill or other long operation that has the table now, with its progress
 */
public record TableStatus(
    TableState.Summary state,
    long pendingChanges,
    long quarantinedChanges,
    @Nullable String lastError,
    @Nullable Instant syncedThrough,
    SourceStatus.@Nullable State sourceState,
    @Nullable String sourceError,
    long pendingBytes,
    @Nullable Instant oldestPendingAt,
    @Nullable Instant lastChangeAt,
    @Nullable Instant lastMergeAt,
    Adjustments adjustedValues,
    KeyIndexStatus keyIndex,
    @Nullable LiveViewStatus liveView,
    List<Hold> holds,
    List<Suspension> suspensions,
    List<Alert> alerts,
    @Nullable OperationView operation) {}
