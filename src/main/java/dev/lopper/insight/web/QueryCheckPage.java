package dev.lopper.insight.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.insight.check.QueryCheck;
import dev.lopper.support.RefusedException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestParam;

@Controller
@Requires(Role.VIEWER)
class QueryCheckPage {
  private static final String VIEW = "insight/query-check";

  private final QueryCheck check;
  private final DestinationChoice choice;
  private final QueryExamples examples;

  QueryCheckPage(QueryCheck check, DestinationChoice choice, QueryExamples examples) {
    this.check = check;
    this.choice = choice;
    this.examples = examples;
  }

  @GetMapping("/query-check")
  String show(
      @RequestParam(required = false) @Nullable String destination,
      @RequestParam(defaultValue = "false") boolean example,
      Model model) {
    Optional<String> chosen = choice.offer(destination, model);
    Optional<String> sql = chosen.flatMap(examples::of);
    model.addAttribute("hasExample", sql.isPresent());
    if (example && sql.isPresent()) {
      review(chosen.orElseThrow(), sql.get(), model);
    }
    return VIEW;
  }

  @PostMapping("/query-check")
  String check(
      @RequestParam String destination,
      @RequestParam String sql,
      @RequestHeader(name = "HX-Request", defaultValue = "false") boolean whileTyping,
      Model model) {
    choice.offer(destination, model);
    if (!sql.isBlank()) {
      review(destination, sql, model);
    }
    return whileTyping ? VIEW + " :: result" : VIEW;
  }

  /** SQL is invalid most of the time that it is being typed, so that is shown, not raised. */
  private void review(String destination, String sql, Model model) {
    model.addAttribute("sql", sql);
    try {
      model.addAttribute("result", BigQueryRefusals.ask(() -> check.check(destination, sql)));
    } catch (RefusedException refusal) {
      model.addAttribute("problem", refusal.detail());
    }
  }
}
