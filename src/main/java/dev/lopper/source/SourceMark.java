package dev.lopper.source;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How far a table's source had got at one moment.
 *
 * @param position in its connector's own notation
 * @param time that moment by the clock that dates the source's commits, if the connector can read
 *     it
 */
public record SourceMark(String position, @Nullable Instant time) {}
