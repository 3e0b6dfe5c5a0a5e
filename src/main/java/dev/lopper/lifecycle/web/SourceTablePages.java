package dev.lopper.lifecycle.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.bigquery.Destination;
import dev.lopper.bigquery.Destinations;
import dev.lopper.lifecycle.SourceTableAdder;
import dev.lopper.schema.Granularity;
import dev.lopper.source.OfferedTables;
import dev.lopper.source.Source;
import dev.lopper.source.Sources;
import dev.lopper.source.TableChoice;
import dev.lopper.support.RefusedException;
import dev.lopper.support.web.Forms;
import dev.lopper.table.TargetOnlyRows;
import jakarta.servlet.http.HttpServletResponse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** The page on which a source's tables are ticked. A row's fields end in its table's name. */
@Controller
@RequestMapping("/sources/{name}/tables")
@Requires(Role.EDITOR)
class SourceTablePages {
  private static final String TICK = "add:";

  private final Sources sources;
  private final OfferedTables offered;
  private final Destinations destinations;
  private final SourceTableAdder adder;

  SourceTablePages(
      Sources sources, OfferedTables offered, Destinations destinations, SourceTableAdder adder) {
    this.sources = sources;
    this.offered = offered;
    this.destinations = destinations;
    this.adder = adder;
  }

  @GetMapping
  String choose(@PathVariable String name, Model model) {
    return page(
        sources.get(name),
        Map.of("dataset", name.replace('-', '_'), "granularity", "DAILY"),
        model);
  }

  @PostMapping
  String add(
      @PathVariable String name,
      @RequestParam Granularity granularity,
      @RequestParam(required = false) @Nullable TargetOnlyRows targetOnlyRows,
      @RequestParam Map<String, String> typed,
      Model model,
      RedirectAttributes redirect,
      HttpServletResponse response) {
    Source source = sources.get(name);
    List<String> ticked =
        typed.keySet().stream()
            .filter(field -> field.startsWith(TICK))
            .map(field -> field.substring(TICK.length()))
            .toList();
    List<TableChoice.@Nullable Item> items = new ArrayList<>();
    for (String table : ticked) {
      items.add(
          new TableChoice.Item(table, typed.get("name:" + table), typed.get("column:" + table)));
    }
    TableChoice choice =
        new TableChoice(
            typed.get("destination"),
            typed.get("dataset"),
            granularity,
            typed.get("flushInterval"),
            items,
            targetOnlyRows);
    try {
      if (typed.containsKey("preview")) {
        List<SourceTableAdder.Entry> entries = adder.plan(source, choice);
        model.addAttribute(
            "plan", entries.stream().flatMap(each -> each.steps().stream()).toList());
        return page(source, typed, model);
      }
      adder.add(source, choice);
    } catch (RefusedException refusal) {
      Forms.refuse(refusal, model, response);
      return page(source, typed, model.addAttribute("ticked", ticked));
    }
    redirect.addFlashAttribute(
        "flash", "Added " + String.join(", ", ticked) + ". Existing rows are copied first.");
    return "redirect:/sources/{name}";
  }

  private String page(Source source, Map<String, String> typed, Model model) {
    try {
      model.addAttribute("listed", offered.list(source));
    } catch (RefusedException unreachable) {
      model.addAttribute("unreachable", unreachable.detail());
    }
    model.addAttribute("source", source);
    model.addAttribute("database", source.settings().type().isDatabase());
    model.addAttribute("typed", new HashMap<>(typed));
    model.addAttribute("destinations", destinations.all().stream().map(Destination::name).toList());
    model.addAttribute("granularities", Granularity.values());
    return "sources/tables";
  }
}
