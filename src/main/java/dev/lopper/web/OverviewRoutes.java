package dev.lopper.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.monitoring.Overview;
import dev.lopper.monitoring.TableStatus;
import dev.lopper.monitoring.TableStatuses;
import dev.lopper.monitoring.TableSummaries;
import dev.lopper.support.PageRequest;
import dev.lopper.table.Tables;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The state of all tables, and of one. */
@RestController
@Tag(name = "Tables")
class OverviewRoutes {
  private final TableSummaries summaries;
  private final Tables tables;
  private final TableStatuses statuses;

  OverviewRoutes(TableSummaries summaries, Tables tables, TableStatuses statuses) {
    this.summaries = summaries;
    this.tables = tables;
    this.statuses = statuses;
  }

  @GetMapping("/api/v1/overview")
  @Requires(Role.VIEWER)
  @Operation(
      summary = "List every table's state, freshness, backlog and cost",
      description =
          "q searches the names of tables, targets, destinations and sources. Each cost covers this hour and the 23 before it.")
  Overview getOverview(
      @RequestParam(defaultValue = "") String q,
      @RequestParam(defaultValue = "ATTENTION") Overview.Sort sort,
      @RequestParam(defaultValue = "false") boolean reverse,
      PageRequest page) {
    return Overview.of(summaries.all(), q, sort, reverse, page);
  }

  @GetMapping("/api/v1/tables/{name}/status")
  @Requires(Role.VIEWER)
  @Operation(summary = "Read a table's state, backlog and alerts")
  TableStatus getStatus(@PathVariable String name) {
    return statuses.of(tables.get(name));
  }
}
