package dev.lopper.operation.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.bigquery.Price;
import dev.lopper.merge.JobSummary;
import dev.lopper.operation.OperationControls;
import dev.lopper.operation.OperationView;
import dev.lopper.operation.Operations;
import dev.lopper.operation.backfill.BackfillRequests;
import dev.lopper.support.Page;
import dev.lopper.support.PageRequest;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.Tables;
import dev.lopper.table.TargetOnlyRows;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/tables/{name}")
@Tag(name = "Operations")
class OperationRoutes {
  static final String ON_REQUEST = "Asked for by a user.";

  record BackfillRequest(
      @Schema(
              description =
                  "What becomes of rows whose keys the source lacks. If left out, a target that may hold rows of its own keeps them.")
          @Nullable TargetOnlyRows targetOnlyRows) {}

  private final Tables tables;
  private final Operations operations;
  private final OperationControls controls;
  private final BackfillRequests backfills;

  OperationRoutes(
      Tables tables,
      Operations operations,
      OperationControls controls,
      BackfillRequests backfills) {
    this.tables = tables;
    this.operations = operations;
    this.controls = controls;
    this.backfills = backfills;
  }

  @GetMapping("/operations")
  @Requires(Role.VIEWER)
  @Operation(summary = "List a table's long operations, newest first")
  Page<OperationView> listOperations(@PathVariable String name, PageRequest page) {
    return operations.page(tables.get(name).id(), page);
  }

  @GetMapping("/operations/{id}")
  @Requires(Role.VIEWER)
  @Operation(summary = "Read an operation, with its progress and time left")
  OperationView getOperation(@PathVariable String name, @PathVariable long id) {
    return operations.get(tables.get(name), id);
  }

  @GetMapping("/operations/{id}/jobs")
  @Requires(Role.VIEWER)
  @Operation(summary = "List an operation's BigQuery jobs, in order")
  Page<JobSummary> listOperationJobs(@PathVariable String name, @PathVariable long id) {
    return Page.whole(operations.jobs(tables.get(name), id));
  }

  @PostMapping("/operations/{id}/cancel")
  @Requires(Role.EDITOR)
  @ResponseStatus(HttpStatus.ACCEPTED)
  @Operation(summary = "Cancel an operation")
  OperationView cancelOperation(@PathVariable String name, @PathVariable long id) {
    return controls.cancel(tables.get(name), id);
  }

  @PostMapping("/operations/{id}/retry")
  @Requires(Role.EDITOR)
  @ResponseStatus(HttpStatus.ACCEPTED)
  @Operation(summary = "Take up a held operation where it stopped")
  OperationView retryOperation(@PathVariable String name, @PathVariable long id) {
    return controls.retry(tables.get(name), id);
  }

  @GetMapping("/backfill/price")
  @Requires(Role.VIEWER)
  @Operation(summary = "Estimate what a backfill would bill, free of charge")
  Price priceBackfill(@PathVariable String name) {
    return backfills.price(tables.get(name));
  }

  @PostMapping("/backfill")
  @Requires(Role.EDITOR)
  @ResponseStatus(HttpStatus.ACCEPTED)
  @Operation(summary = "Copy the source's rows again")
  OperationView startBackfill(
      @PathVariable String name, @RequestBody(required = false) @Nullable BackfillRequest request) {
    ReplicatedTable table = tables.get(name);
    backfills.requireFeasible(table);
    return backfills.start(table, ON_REQUEST, request == null ? null : request.targetOnlyRows());
  }
}
