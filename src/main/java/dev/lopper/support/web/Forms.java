package dev.lopper.support.web;

import dev.lopper.support.RefusedException;
import jakarta.servlet.http.HttpServletResponse;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.ui.Model;

/** Shows a refusal on the form that caused it, through the fragments in {@code form.html}. */
public final class Forms {
  private Forms() {}

  public static void refuse(RefusedException refusal, Model model, HttpServletResponse response) {
    Map<String, String> errors = new LinkedHashMap<>();
    refusal
        .problems()
        .forEach(
            problem -> errors.merge(problem.field(), problem.message(), (a, b) -> a + " " + b));
    model.addAttribute("errors", errors);
    model.addAttribute("refusal", refusal.detail());
    response.setStatus(Problems.statusOf(refusal).value());
  }
}
