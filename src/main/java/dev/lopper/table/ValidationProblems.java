package dev.lopper.table;

import dev.lopper.support.FieldProblem;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers one validation's errors and warnings. */
final class ValidationProblems {
  private final List<FieldProblem> errors = new ArrayList<>();
  private final List<FieldProblem> warnings = new ArrayList<>();

  void error(String field, String message) {
    FieldProblem problem = new FieldProblem(field, message);
    if (!errors.contains(problem)) {
      errors.add(problem);
    }
  }

  void warn(String field, String message) {
    FieldProblem problem = new FieldProblem(field, message);
    if (!warnings.contains(problem)) {
      warnings.add(problem);
    }
  }

  void add(SourceShape shape) {
    errors.addAll(shape.errors());
    warnings.addAll(shape.warnings());
  }

  List<FieldProblem> errors() {
    return List.copyOf(errors);
  }

  boolean failed() {
    return !errors.isEmpty();
  }

  /** Whether a field, or a part of it, has an error. */
  boolean failedAt(String field) {
    return errors.stream().anyMatch(error -> error.field().startsWith(field));
  }

  TableValidator.Outcome result(@Nullable Proposal proposal) {
    return new TableValidator.Outcome(List.copyOf(errors), List.copyOf(warnings), proposal);
  }
}
