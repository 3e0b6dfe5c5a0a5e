package dev.lopper.insight.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.insight.cost.Comparison;
import dev.lopper.insight.cost.Comparisons;
import dev.lopper.insight.cost.CostReport;
import dev.lopper.insight.cost.Costs;
import dev.lopper.insight.cost.MergeCost;
import dev.lopper.insight.cost.ScanShares;
import dev.lopper.support.Page;
import dev.lopper.support.PageRequest;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.Tables;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1")
@Requires(Role.VIEWER)
@Tag(name = "Cost")
class CostRoutes {
  static final String DEFAULT_DAYS = "30";

  private final Tables tables;
  private final Costs costs;
  private final Comparisons comparisons;
  private final ScanShares shares;

  CostRoutes(Tables tables, Costs costs, Comparisons comparisons, ScanShares shares) {
    this.tables = tables;
    this.costs = costs;
    this.comparisons = comparisons;
    this.shares = shares;
  }

  @GetMapping("/cost")
  @Operation(summary = "Read what all tables cost and saved, by day and by table")
  CostReport getCost(@RequestParam(defaultValue = DEFAULT_DAYS) int days) {
    return costs.report(null, days);
  }

  @GetMapping("/tables/{name}/cost")
  @Operation(summary = "Read what a table cost and saved, by day")
  CostReport getTableCost(
      @PathVariable String name, @RequestParam(defaultValue = DEFAULT_DAYS) int days) {
    return costs.report(measured(name), days);
  }

  @GetMapping("/tables/{name}/cost/merges")
  @Operation(summary = "List what each of a table's merges cost and saved, newest first")
  Page<MergeCost> listMergeCosts(@PathVariable String name, PageRequest page) {
    return costs.merges(measured(name), page);
  }

  @GetMapping("/tables/{name}/cost/comparisons")
  @Operation(summary = "Compare a table's merges before and after each change of its settings")
  Page<Comparison> listComparisons(@PathVariable String name) {
    return Page.whole(comparisons.of(tables.get(name)));
  }

  private ReplicatedTable measured(String name) {
    ReplicatedTable table = tables.get(name);
    shares.update(table);
    return table;
  }
}
