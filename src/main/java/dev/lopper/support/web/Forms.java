package dev.lopper.support.web;

import dev.lopper.support.FieldProblem;
import dev.lopper.support.RefusedException;
import jakarta.servlet.http.HttpServletResponse;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.ui.Model;

/** Shows a refusal on the form that caused it, through the fragments in {@code form.html}. */
public final class Forms {
  private static final int MOST_SUMMARIZED = 12;

  private Forms() {}

  public static void refuse(RefusedException refusal, Model model, HttpServletResponse response) {
    Map<String, String> errors = new LinkedHashMap<>();
    refusal
        .problems()
        .forEach(
            problem -> errors.merge(problem.field(), problem.message(), (a, b) -> a + " " + b));
    model.addAttribute("errors", errors);
    // The detail tells of the first few problems only.
    Stream<String> others =
        refusal.problems().stream()
            .limit(MOST_SUMMARIZED)
            .map(FieldProblem::message)
            .filter(message -> !refusal.detail().contains(message));
    model.addAttribute(
        "refusal",
        Stream.concat(Stream.of(refusal.detail()), others).collect(Collectors.joining(" ")));
    response.setStatus(Problems.statusOf(refusal).value());
  }
}
