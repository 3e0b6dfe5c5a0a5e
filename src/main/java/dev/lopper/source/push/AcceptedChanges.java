package dev.lopper.source.push;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a push.
 *
 * @param accepted how many of this body's changes are durable
 * @param warning why none is, if its key was used for another body
 */
public record AcceptedChanges(
    long accepted, @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String warning) {}
