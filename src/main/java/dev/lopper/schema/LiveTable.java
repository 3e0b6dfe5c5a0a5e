package dev.lopper.schema;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A table as BigQuery described it at one moment. Its figures can lag.
 *
 * @param modifiedAt when it was last written or altered; null while it is being streamed into
 */
public record LiveTable(
    TableDefinition definition,
    Instant createdAt,
    long rows,
    long bytes,
    long partitions,
    @Nullable Instant modifiedAt) {}
