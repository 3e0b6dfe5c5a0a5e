package dev.lopper.lifecycle;

import dev.lopper.api.FieldProblem;
import java.util.List;

/** What is wrong with some settings, and what is allowed but unwise. */
public record Validation(List<FieldProblem> errors, List<FieldProblem> warnings) {}
