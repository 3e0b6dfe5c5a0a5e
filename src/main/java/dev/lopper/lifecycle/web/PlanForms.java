package dev.lopper.lifecycle.web;

import dev.lopper.lifecycle.SaveReview;
import dev.lopper.support.FieldProblem;
import dev.lopper.support.RefusedException;
import dev.lopper.support.web.Forms;
import dev.lopper.table.TableRequest;
import dev.lopper.table.web.TableForm;
import jakarta.servlet.http.HttpServletResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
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

  /**
   * The form's request. If the page has found errors, or a field is unreadable, refuses with those
   * and with whatever is wrong with the other fields, so that all show at once.
   */
  public static TableRequest request(
      TableForm form,
      List<FieldProblem> found,
      Function<TableRequest, List<FieldProblem>> validator) {
    TableForm.Reading reading = form.read();
    List<FieldProblem> problems = new ArrayList<>(found);
    problems.addAll(reading.problems());
    if (problems.isEmpty()) {
      return reading.request();
    }
    List<String> faulty = problems.stream().map(FieldProblem::field).toList();
    validator.apply(reading.request()).stream()
        .filter(problem -> !faulty.contains(problem.field()))
        .forEach(problems::add);
    throw RefusedException.invalid(problems);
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
