package dev.lopper.source.postgres;

import dev.lopper.change.Op;
import java.time.Instant;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** One change to a source's table, with its rows still as text, written at a log position. */
record RowEvent(
    long relationOid,
    Op op,
    long lsn,
    Instant committedAt,
    @Nullable Struct before,
    @Nullable Struct after) {}
