package dev.lopper.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.monitoring.Overview;
import dev.lopper.monitoring.TableSummaries;
import dev.lopper.monitoring.TableSummary;
import dev.lopper.support.PageRequest;
import dev.lopper.table.Tables;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;

@Controller
@Requires(Role.VIEWER)
class OverviewPage {
  private static final int PAGE_SIZE = 25;

  private final TableSummaries summaries;
  private final Tables tables;

  OverviewPage(TableSummaries summaries, Tables tables) {
    this.tables = tables;
    this.summaries = summaries;
  }

  @GetMapping({"/", "/tables"})
  String list(
      @RequestParam(defaultValue = "") String q,
      @RequestParam(defaultValue = "ATTENTION") Overview.Sort sort,
      @RequestParam(defaultValue = "false") boolean reverse,
      @RequestParam(required = false) @Nullable String cursor,
      Model model) {
    model.addAttribute("ids", tables.idsByName());
    List<TableSummary> all = summaries.all();
    model.addAttribute(
        "overview", Overview.of(all, q, sort, reverse, new PageRequest(cursor, PAGE_SIZE)));
    model.addAttribute("none", all.isEmpty());
    model.addAttribute("costliestUnpruned", costliestUnpruned(all));
    model.addAttribute("q", q).addAttribute("sort", sort.name()).addAttribute("reverse", reverse);
    return "overview";
  }

  /** The table on which one flip of the switch would save the most. */
  private static @Nullable TableSummary costliestUnpruned(List<TableSummary> all) {
    return all.stream()
        .filter(
            table -> table.partitioned() && !table.mergePredicate() && table.cost().merges() > 0)
        .max(
            Comparator.comparingLong(
                table -> table.cost().bytesBilled() - table.cost().otherBytes()))
        .orElse(null);
  }
}
