package dev.lopper.source.postgres;

import dev.lopper.change.Op;
import java.time.Instant;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * One change to a source's table, with its rows still as text, written at a log position.
 *
 * @param partitionOid the row's partition if the stream has just described that, or else 0
 */
record RowEvent(
    long relationOid,
    long partitionOid,
    Op op,
    long lsn,
    long transaction,
    Instant committedAt,
    @Nullable Struct before,
    @Nullable Struct after) {

  RowEvent inUnknownPartition() {
    return new RowEvent(relationOid, 0, op, lsn, transaction, committedAt, before, after);
  }
}
