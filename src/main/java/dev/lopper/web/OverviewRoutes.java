package dev.lopper.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.monitoring.Overview;
import dev.lopper.monitoring.TableSummaries;
import dev.lopper.support.PageRequest;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Tables")
class OverviewRoutes {
  private final TableSummaries summaries;

  OverviewRoutes(TableSummaries summaries) {
    this.summaries = summaries;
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
      @ParameterObject PageRequest page) {
    return Overview.of(summaries.all(), q, sort, reverse, page);
  }
}
