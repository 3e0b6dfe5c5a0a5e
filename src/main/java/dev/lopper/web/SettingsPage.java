package dev.lopper.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.bigquery.Destination;
import dev.lopper.bigquery.Destinations;
import dev.lopper.lifecycle.PlanStep;
import dev.lopper.lifecycle.TableLifecycle;
import dev.lopper.lifecycle.web.PlanForms;
import dev.lopper.lifecycle.web.PredicateSwitch;
import dev.lopper.support.FieldProblem;
import dev.lopper.support.RefusedException;
import dev.lopper.table.Precondition;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableRequest;
import dev.lopper.table.Tables;
import dev.lopper.table.web.TableForm;
import jakarta.servlet.http.HttpServletResponse;
import java.util.ArrayList;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.util.MultiValueMap;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** Every setting but the switch. */
@Controller
@RequestMapping("/tables/{name}")
class SettingsPage {
  private static final Set<PlanStep.Kind> PART_OF_ADDING =
      Set.of(PlanStep.Kind.CREATE_TARGET, PlanStep.Kind.ADOPT_TARGET, PlanStep.Kind.COPY_ROWS);

  private final PredicateSwitch predicate;
  private final Tables tables;
  private final TableLifecycle lifecycle;
  private final Destinations destinations;
  private final SourceChoices sources;

  SettingsPage(
      Tables tables,
      TableLifecycle lifecycle,
      Destinations destinations,
      SourceChoices sources,
      PredicateSwitch predicate) {
    this.predicate = predicate;
    this.tables = tables;
    this.lifecycle = lifecycle;
    this.destinations = destinations;
    this.sources = sources;
  }

  static void announce(TableLifecycle.Saved saved, RedirectAttributes redirect) {
    redirect.addFlashAttribute(
        "flash", (saved.created() ? "Added " : "Saved ") + saved.table().name() + ".");
    Stream<String> effects =
        saved.plan().steps().stream()
            .filter(step -> step.confirm() == null)
            .filter(step -> !saved.created() || !PART_OF_ADDING.contains(step.kind()))
            .map(PlanStep::message);
    Stream<String> warnings = saved.plan().warnings().stream().map(FieldProblem::message);
    redirect.addFlashAttribute(
        "warnings", new ArrayList<>(Stream.concat(effects, warnings).toList()));
  }

  @GetMapping("/settings")
  @Requires(Role.VIEWER)
  String show(@PathVariable String name, Model model) {
    ReplicatedTable table = tables.get(name);
    return page(table, TableForm.of(table.settings()), table.version(), model);
  }

  @PostMapping("/settings")
  @Requires(Role.EDITOR)
  String save(
      @PathVariable String name,
      @RequestParam long version,
      @RequestParam MultiValueMap<String, String> posted,
      Model model,
      RedirectAttributes redirect,
      HttpServletResponse response) {
    ReplicatedTable table = tables.get(name);
    TableForm form = TableForm.of(table.settings()).typed(posted);
    TableForm tidy = sources.tidy(form);
    try {
      Precondition.atVersion(version).check(name, table);
      TableRequest request =
          PlanForms.request(tidy, sources.misplaced(form), rest -> lifecycle.errors(name, rest));
      if (form.on("preview")) {
        PlanForms.preview(lifecycle.review(name, request), model);
        return page(table, form, version, model);
      }
      announce(lifecycle.save(name, request, Precondition.atVersion(version)), redirect);
    } catch (RefusedException refusal) {
      PlanForms.refuse(refusal, () -> lifecycle.review(name, tidy.toRequest()), model, response);
      return page(table, form, version, model);
    }
    return "redirect:/tables/{name}/settings";
  }

  private String page(ReplicatedTable table, TableForm form, long version, Model model) {
    model.addAttribute("form", form);
    model.addAttribute("version", version);
    model.addAttribute("stale", version != table.version());
    model.addAttribute("destinations", destinations.all().stream().map(Destination::name).toList());
    model.addAttribute("sources", sources.labels());
    predicate.priceKeyIndex(table, model);

    return "table/settings";
  }
}
