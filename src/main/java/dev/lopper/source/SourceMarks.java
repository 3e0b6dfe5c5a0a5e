package dev.lopper.source;

import java.util.Map;

/**
 * A source's answer for each table, by ID.
 *
 * @param failed why a table has no mark, though the source has answered
 */
public record SourceMarks(Map<Long, SourceMark> found, Map<Long, String> failed) {}
