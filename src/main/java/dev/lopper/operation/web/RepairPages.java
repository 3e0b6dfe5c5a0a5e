package dev.lopper.operation.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.operation.backfill.BackfillRequests;
import dev.lopper.operation.fill.Deduplication;
import dev.lopper.operation.verify.RepairPreviews;
import dev.lopper.operation.verify.Repairs;
import dev.lopper.operation.verify.Repairs.Keep;
import dev.lopper.operation.verify.Repairs.RepairRule;
import dev.lopper.support.RefusedException;
import dev.lopper.support.web.Forms;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableStates;
import dev.lopper.table.Tables;
import jakarta.servlet.http.HttpServletResponse;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;

@Controller
@RequestMapping("/tables/{name}/verify/repair")
@Requires(Role.VIEWER)
class RepairPages {
  private final Tables tables;
  private final TableStates states;
  private final BackfillRequests backfills;
  private final Repairs repairs;
  private final RepairPreviews previews;

  RepairPages(
      Tables tables,
      TableStates states,
      BackfillRequests backfills,
      Repairs repairs,
      RepairPreviews previews) {
    this.tables = tables;
    this.states = states;
    this.backfills = backfills;
    this.repairs = repairs;
    this.previews = previews;
  }

  @GetMapping
  String price(@PathVariable String name, Model model, HttpServletResponse response) {
    ReplicatedTable table = tables.get(name);
    boolean readable = backfills.possible(table);
    Map<String, String> columns = new LinkedHashMap<>(Map.of("", "Choose a column"));
    Repairs.orderingColumns(table, states.lastSeen(table.id()).orElseThrow().definition())
        .forEach(column -> columns.put(column, column));
    Map<String, String> rules =
        new LinkedHashMap<>(Map.of("", readable ? "No rule: leave them" : "Choose a rule"));
    if (columns.size() > 1) {
      rules.put(Keep.HIGHEST.name(), "The highest value");
      rules.put(Keep.LOWEST.name(), "The lowest value");
    }
    rules.put(Keep.ANY.name(), "Any value");
    model.addAttribute("rules", rules).addAttribute("columns", columns);
    model.addAttribute("readable", readable);
    model.addAttribute("byBackfill", repairs.takesBackfill(table));
    model.addAttribute("savedDays", Deduplication.SAVED_FOR.toDays());
    try {
      model.addAttribute("price", repairs.price(table));
      model.addAttribute("previewPrice", repairs.previewPrice(table));
    } catch (RefusedException refusal) {
      Forms.refuse(refusal, model, response);
    }
    return "operations/repair";
  }

  @PostMapping("/preview")
  @Requires(Role.EDITOR)
  String preview(
      @PathVariable String name, RepairRule rule, Model model, HttpServletResponse response) {
    ReplicatedTable table = tables.get(name);
    try {
      model.addAttribute("preview", previews.of(table, rule));
    } catch (RefusedException refusal) {
      Forms.refuse(refusal, model, response);
    }
    return price(name, model.addAttribute("rule", rule), response);
  }

  @PostMapping
  @Requires(Role.EDITOR)
  String repair(
      @PathVariable String name, RepairRule rule, Model model, HttpServletResponse response) {
    ReplicatedTable table = tables.get(name);
    try {
      return OperationPages.redirectTo(repairs.start(table, rule));
    } catch (RefusedException refusal) {
      Forms.refuse(refusal, model, response);
      return price(name, model.addAttribute("rule", rule), response);
    }
  }
}
