package dev.lopper.lifecycle.web;

import dev.lopper.lifecycle.SaveReview;
import dev.lopper.support.FieldProblem;
import dev.lopper.support.RefusedException;
import dev.lopper.support.web.Forms;
import dev.lopper.table.web.TableForm;
import jakarta.servlet.http.HttpServletResponse;
import java.util.function.Supplier;
import org.springframework.ui.Model;

/** Shows a plan on a form, through {@code table/plan.html}, with a checkbox for each consent. */
public final class PlanForms {
  private PlanForms() {}

  /** Throws a {@link RefusedException} if the settings are invalid. */
  public static void preview(SaveReview review, Model model) {
    model.addAttribute("plan", review.valid().steps());
    model.addAttribute("warnings", review.warnings().stream().map(FieldProblem::message).toList());
  }

  /** A refusal for want of consent shows the plan in which to give it. */
  public static void refuse(
      RefusedException refusal,
      Supplier<SaveReview> review,
      Model model,
      HttpServletResponse response) {
    if (refusal.problems().stream().anyMatch(problem -> problem.field().equals("confirm"))) {
      model.addAttribute("plan", review.get().steps());
      Forms.refuse(
          RefusedException.invalid("confirm", "To go ahead, tick each box under What saving does."),
          model,
          response);
    } else {
      Forms.refuse(TableForm.byField(refusal), model, response);
    }
  }
}
