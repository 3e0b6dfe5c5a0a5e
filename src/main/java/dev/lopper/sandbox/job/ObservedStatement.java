package dev.lopper.sandbox.job;

import dev.lopper.sandbox.model.Table;
import java.util.List;
import java.util.Map;

/**
 * A statement as it arrived, before it was translated.
 *
 * @param tables the tables that it names, by their paths as written
 * @param complete false if one of the tables that it names does not exist
 */
public record ObservedStatement(
    String jobId,
    String sql,
    Map<String, String> labels,
    boolean hasParameters,
    Map<List<String>, Table> tables,
    boolean complete) {}
