package dev.lopper.source.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.bigquery.Destination;
import dev.lopper.bigquery.Destinations;
import dev.lopper.source.Source;
import dev.lopper.source.SourceRequest;
import dev.lopper.source.Sources;
import dev.lopper.support.RefusedException;
import dev.lopper.support.web.Forms;
import jakarta.servlet.http.HttpServletResponse;
import java.util.HashMap;
import java.util.Map;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** Edits a source's rules. The form has one more than the source, for adding another. */
@Controller
@RequestMapping("/sources/{name}/rules")
@Requires(Role.ADMIN)
class RulePages {
  private final Sources sources;
  private final Destinations destinations;

  RulePages(Sources sources, Destinations destinations) {
    this.sources = sources;
    this.destinations = destinations;
  }

  @GetMapping
  String show(@PathVariable String name, Model model) {
    Source source = sources.get(name);
    return page(source, RuleForm.of(source), model);
  }

  @PostMapping
  String save(
      @PathVariable String name,
      @RequestParam Map<String, String> typed,
      Model model,
      RedirectAttributes redirect,
      HttpServletResponse response) {
    Source source = sources.get(name);
    RuleForm form = new RuleForm(typed);
    try {
      SourceRequest request =
          form.applyTo(
              SourceRequest.of(source.settings()), checked -> sources.preview(name, checked));
      sources.saveIfUnchanged(name, request, typed.get("revision"));
    } catch (RefusedException refusal) {
      Forms.refuse(refusal, model, response);
      return page(source, form, model);
    }
    redirect.addFlashAttribute(
        "flash", "Saved the rules. The tables that they match are added within a minute.");
    return "redirect:/sources/{name}";
  }

  private String page(Source source, RuleForm form, Model model) {
    model.addAttribute("source", source);
    model.addAttribute("typed", new HashMap<>(form.typed()));
    model.addAttribute("prefixes", form.prefixes());
    model.addAttribute("destinations", destinations.all().stream().map(Destination::name).toList());
    return "sources/rules";
  }
}
