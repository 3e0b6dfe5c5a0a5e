package dev.lopper.lifecycle;

import dev.lopper.support.FieldProblem;
import java.util.List;

/** Why a save would be refused, what is allowed but unwise, and what the save would do. */
public record Validation(
    List<FieldProblem> errors, List<FieldProblem> warnings, List<PlanStep> plan) {}
