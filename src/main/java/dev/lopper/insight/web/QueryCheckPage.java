package dev.lopper.insight.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.bigquery.QueryParameter;
import dev.lopper.insight.check.QueryCheck;
import dev.lopper.support.RefusedException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestParam;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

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
      review(chosen.orElseThrow(), sql.get(), "", model);
    }
    return VIEW;
  }

  @PostMapping("/query-check")
  String check(
      @RequestParam String destination,
      @RequestParam String sql,
      @RequestParam(defaultValue = "") String parameters,
      @RequestHeader(name = "HX-Request", defaultValue = "false") boolean whileTyping,
      Model model) {
    choice.offer(destination, model);
    if (!sql.isBlank()) {
      review(destination, sql, parameters, model);
    }
    return whileTyping ? VIEW + " :: result" : VIEW;
  }

  /** SQL is invalid most of the time that it is being typed, so that is shown, not raised. */
  private void review(String destination, String sql, String parameters, Model model) {
    model.addAttribute("sql", sql).addAttribute("parameters", parameters);
    try {
      model.addAttribute(
          "result", BigQueryRefusals.ask(() -> check.check(destination, sql, parse(parameters))));
    } catch (RefusedException refusal) {
      model.addAttribute("problem", refusal.detail());
    }
  }

  /** One on each line, as the bq tool takes them: {@code name:TYPE:value}. */
  private static List<QueryParameter> parse(String lines) {
    return lines.lines().filter(line -> !line.isBlank()).map(QueryCheckPage::parameter).toList();
  }

  private static QueryParameter parameter(String line) {
    String[] parts = line.strip().split("\\s*:\\s*", 3);
    if (parts.length < 3) {
      throw RefusedException.invalid("parameters", "Write each parameter as name:TYPE:value.");
    }
    JsonNode value;
    try {
      value =
          parts[1].endsWith(">")
              ? JsonMapper.shared().readTree(parts[2])
              : parts[2].equals("NULL") ? null : JsonMapper.shared().stringNode(parts[2]);
    } catch (JacksonException notJson) {
      throw RefusedException.invalid("parameters", "Write an array as JSON, such as [1, 2].");
    }
    return new QueryParameter(parts[0], parts[1].isEmpty() ? "STRING" : parts[1], value);
  }
}
