package dev.lopper.source.push;

/**
 * The answer to a push.
 *
 * @param accepted how many of this body's changes are durable
 */
public record AcceptedChanges(long accepted) {}
