package dev.lopper.monitoring;

import dev.lopper.insight.cost.Cost;
import dev.lopper.source.SourceStatus;
import dev.lopper.table.Alert;
import dev.lopper.table.TableState;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One table's line in the overview, which metrics and the webhook read too. */
public record TableSummary(
    String name,
    String destination,
    String dataset,
    String table,
    @Nullable String source,
    TableState.Summary state,
    @Nullable Attention attention,
    @Nullable String lastError,
    @Schema(description = "How many attempts in a row have failed.") int failedAttempts,
    @Schema(description = "The source time up to which BigQuery is known to be complete.")
        @Nullable Instant syncedThrough,
    @Schema(description = "The same of its live view; null if it has none.")
        @Nullable Instant visibleThrough,
    @Schema(description = "Whether that is within seconds of now, with nothing left to merge.")
        boolean upToDate,
    @Schema(
            description =
                "syncedThrough, or with a live view the same of the view; if unknown, since when it has waited.")
        @Nullable Instant behindSince,
    SourceStatus.@Nullable State sourceState,
    boolean partitioned,
    boolean mergePredicate,
    @Schema(type = "string", example = "PT5M") Duration flushInterval,
    long pendingChanges,
    long pendingBytes,
    long quarantinedChanges,
    List<Alert> alerts,
    @Schema(description = "When the oldest change that is still pending was accepted.")
        @Nullable Instant oldestPendingAt,
    @Nullable Instant lastMergeAt,
    @Nullable Long lastMergeBytesProcessed,
    @Schema(description = "Whether row-level security hides those bytes.")
        boolean lastMergeBytesHidden,
    Cost cost,
    @Schema(description = "Whether its bytes come from the sandbox, and are not measured.")
        boolean modelled) {}
