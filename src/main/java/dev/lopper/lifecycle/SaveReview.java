package dev.lopper.lifecycle;

import dev.lopper.api.FieldProblem;
import dev.lopper.api.Refusal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is wrong with some settings, and if nothing is, the plan for saving them. */
public record SaveReview(
    List<FieldProblem> errors, List<FieldProblem> warnings, @Nullable SavePlan plan) {

  public static SaveReview invalid(List<FieldProblem> errors) {
    return new SaveReview(errors, List.of(), null);
  }

  public Validation validation() {
    return new Validation(errors, warnings);
  }

  /** The plan, unless a save would be refused. */
  public SavePlan accepted() {
    if (plan == null) {
      throw Refusal.invalid(errors);
    }
    return plan;
  }
}
