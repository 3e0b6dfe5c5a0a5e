package dev.lopper.insight.check;

import org.jspecify.annotations.Nullable;

/**
 * What a dry run says that a statement would cost.
 *
 * @param dollars null under capacity pricing
 */
public record QueryEstimate(long bytesProcessed, long bytesBilled, @Nullable Double dollars) {}
