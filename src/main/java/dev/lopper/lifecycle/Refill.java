package dev.lopper.lifecycle;

import dev.lopper.table.TargetOnlyRows;
import org.jspecify.annotations.Nullable;

/**
 * How a save gets the target the rows, or the values, that it lacks.
 *
 * @param backfillReason why a backfill starts, or null if none does
 * @param targetOnlyRows what the user chose for that backfill, if anything
 * @param rewindsTopic whether the table's Kafka topic is read again from its oldest message
 * @param incomplete what the target will still lack, which the table's status then says
 */
public record Refill(
    @Nullable String backfillReason,
    @Nullable TargetOnlyRows targetOnlyRows,
    boolean rewindsTopic,
    @Nullable String incomplete) {

  static final Refill NONE = new Refill(null, null, false, null);
}
