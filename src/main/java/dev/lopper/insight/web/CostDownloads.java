package dev.lopper.insight.web;

import static dev.lopper.insight.web.CostRoutes.DEFAULT_DAYS;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.insight.cost.CostCsv;
import dev.lopper.insight.cost.Costs;
import dev.lopper.insight.cost.MergeCost;
import dev.lopper.insight.cost.ScanShares;
import dev.lopper.support.Page;
import dev.lopper.support.PageRequest;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.Tables;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.Writer;
import org.springframework.http.ContentDisposition;
import org.springframework.http.HttpHeaders;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Each file has two addresses: the API's takes a token, and the pages' a session. */
@RestController
@Requires(Role.VIEWER)
@Tag(name = "Cost")
class CostDownloads {
  private static final int MERGES_AT_A_TIME = 1000;

  private final Tables tables;
  private final Costs costs;
  private final ScanShares shares;

  CostDownloads(Tables tables, Costs costs, ScanShares shares) {
    this.tables = tables;
    this.costs = costs;
    this.shares = shares;
  }

  @GetMapping({"/api/v1/cost.csv", "/cost.csv"})
  @Operation(summary = "Export the cost of each day and table as CSV")
  void exportCost(@RequestParam(defaultValue = DEFAULT_DAYS) int days, HttpServletResponse response)
      throws IOException {
    String csv = CostCsv.days(costs.lines(null, days));
    file("lopper-cost", response).write(csv);
  }

  @GetMapping({"/api/v1/tables/{name}/cost.csv", "/tables/{name}/cost.csv"})
  @Operation(summary = "Export a table's cost for each day as CSV")
  void exportTableCost(
      @PathVariable String name,
      @RequestParam(defaultValue = DEFAULT_DAYS) int days,
      HttpServletResponse response)
      throws IOException {
    ReplicatedTable table = tables.get(name);
    shares.update(table);
    String csv = CostCsv.days(costs.lines(table, days));
    file(table.name() + "-cost", response).write(csv);
  }

  @GetMapping({"/api/v1/tables/{name}/cost/merges.csv", "/tables/{name}/cost/merges.csv"})
  @Operation(summary = "Export the cost of each of a table's merges as CSV")
  void exportMergeCosts(@PathVariable String name, HttpServletResponse response)
      throws IOException {
    ReplicatedTable table = tables.get(name);
    shares.update(table);
    Writer csv = file(table.name() + "-merges", response);
    csv.write(CostCsv.MERGES_HEADER);
    String cursor = null;
    do {
      Page<MergeCost> page = costs.merges(table, new PageRequest(cursor, MERGES_AT_A_TIME));
      for (MergeCost merge : page.items()) {
        csv.write(CostCsv.merge(table.name(), merge));
      }
      cursor = page.next();
    } while (cursor != null);
  }

  private static Writer file(String name, HttpServletResponse response) throws IOException {
    response.setContentType("text/csv;charset=UTF-8");
    response.setHeader(
        HttpHeaders.CONTENT_DISPOSITION,
        ContentDisposition.attachment().filename(name + ".csv").build().toString());
    return response.getWriter();
  }
}
