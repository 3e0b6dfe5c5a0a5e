package dev.lopper.source;

import org.jspecify.annotations.Nullable;

/**
 * What a table reads: its name as the settings have it, and its {@link Offer#id} if that is known.
 */
record Origin(String name, @Nullable String id) {}
