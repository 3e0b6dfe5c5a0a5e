package dev.lopper.lifecycle.config;

import dev.lopper.support.FieldProblem;
import java.util.List;

/**
 * What a file changes, or would change.
 *
 * @param applied whether the changes have been made
 * @param unchanged how many of its entries are as stored
 */
public record ConfigurationReport(
    boolean applied,
    List<Difference> changes,
    int unchanged,
    List<FieldProblem> errors,
    List<FieldProblem> warnings) {}
