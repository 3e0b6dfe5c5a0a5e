package dev.lopper.lifecycle;

import dev.lopper.support.FieldProblem;
import dev.lopper.support.RefusedException;
import dev.lopper.support.Texts;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The verdict on a request to save.
 *
 * @param errors why it would be refused; with a plan, only for want of consent
 * @param plan null if the settings are invalid
 */
public record SaveReview(
    List<FieldProblem> errors, List<FieldProblem> warnings, @Nullable SavePlan plan) {

  public static SaveReview invalid(List<FieldProblem> errors) {
    return new SaveReview(errors, List.of(), null);
  }

  static SaveReview of(SavePlan plan, @Nullable List<@Nullable String> confirm) {
    Set<String> given =
        confirm == null
            ? Set.of()
            : confirm.stream().map(Texts::orEmpty).collect(Collectors.toSet());
    List<FieldProblem> unanswered =
        plan.questions().stream()
            .filter(step -> !given.contains(step.confirm()))
            .map(
                step ->
                    new FieldProblem(
                        "confirm",
                        "%s To go ahead, add \"confirm\": [\"%s\"]."
                            .formatted(step.message(), step.confirm())))
            .toList();
    return new SaveReview(unanswered, plan.warnings(), plan);
  }

  public List<PlanStep> steps() {
    return plan == null ? List.of() : plan.steps();
  }

  public Validation validation() {
    return new Validation(errors, warnings, steps());
  }

  /** The plan, whether or not it has the consent that it needs. */
  public SavePlan valid() {
    if (plan == null) {
      throw RefusedException.invalid(errors);
    }
    return plan;
  }

  /** The plan, unless a save would be refused. */
  public SavePlan accepted() {
    if (plan != null && !errors.isEmpty()) {
      throw RefusedException.conflict(errors);
    }
    return valid();
  }
}
