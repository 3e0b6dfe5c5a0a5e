package dev.lopper.operation.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.bigquery.Price;
import dev.lopper.operation.OperationView;
import dev.lopper.operation.Operations;
import dev.lopper.operation.verify.Findings;
import dev.lopper.operation.verify.RepairPreviews;
import dev.lopper.operation.verify.RepairPreviews.RepairPreview;
import dev.lopper.operation.verify.Repairs;
import dev.lopper.operation.verify.Repairs.RepairRule;
import dev.lopper.operation.verify.Schedules;
import dev.lopper.operation.verify.Schedules.ScheduleRequest;
import dev.lopper.operation.verify.Schedules.VerificationSchedule;
import dev.lopper.operation.verify.Verifications;
import dev.lopper.operation.verify.Verifications.VerificationRequest;
import dev.lopper.support.RefusedException;
import dev.lopper.support.RefusedException.Reason;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.Tables;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/tables/{name}")
@Tag(name = "Operations")
class VerificationRoutes {
  private final Tables tables;
  private final Verifications verifications;
  private final Repairs repairs;
  private final Schedules schedules;
  private final Operations operations;
  private final RepairPreviews previews;

  VerificationRoutes(
      Tables tables,
      Verifications verifications,
      Repairs repairs,
      Schedules schedules,
      Operations operations,
      RepairPreviews previews) {
    this.tables = tables;
    this.verifications = verifications;
    this.repairs = repairs;
    this.schedules = schedules;
    this.operations = operations;
    this.previews = previews;
  }

  @PostMapping("/verify/price")
  @Requires(Role.VIEWER)
  @Operation(summary = "Estimate what a verification would bill, free of charge")
  Price priceVerification(
      @PathVariable String name,
      @RequestBody(required = false) @Nullable VerificationRequest request) {
    return verifications.price(
        tables.get(name), Objects.requireNonNullElse(request, VerificationRequest.USUAL));
  }

  @PostMapping("/verify")
  @Requires(Role.EDITOR)
  @ResponseStatus(HttpStatus.ACCEPTED)
  @Operation(summary = "Look for duplicate keys, and compare the target with its source")
  OperationView startVerification(
      @PathVariable String name,
      @RequestBody(required = false) @Nullable VerificationRequest request) {
    return verifications.start(
        tables.get(name),
        Objects.requireNonNullElse(request, VerificationRequest.USUAL),
        OperationRoutes.ON_REQUEST);
  }

  @GetMapping("/operations/{id}/findings")
  @Requires(Role.VIEWER)
  @Operation(summary = "Read what a verification found; its keys only as an editor")
  Findings getFindings(@PathVariable String name, @PathVariable long id) {
    return verifications
        .findings(operations.get(tables.get(name), id))
        .orElseThrow(
            () -> RefusedException.conflict("Only a verification that is done has findings."));
  }

  @GetMapping("/repair/price")
  @Requires(Role.VIEWER)
  @Operation(summary = "Estimate what a repair would bill, free of charge")
  Price priceRepair(@PathVariable String name) {
    return repairs.price(tables.get(name));
  }

  @GetMapping("/repair/preview/price")
  @Requires(Role.VIEWER)
  @Operation(summary = "Estimate what the preview of a repair would bill, free of charge")
  Price priceRepairPreview(@PathVariable String name) {
    return repairs.previewPrice(tables.get(name));
  }

  @PostMapping("/repair/preview")
  @Requires(Role.EDITOR)
  @Operation(summary = "Read which rows of duplicate keys a rule would keep, by a billed query")
  RepairPreview previewRepair(@PathVariable String name, @RequestBody RepairRule rule) {
    return previews.of(tables.get(name), rule);
  }

  @PostMapping("/repair")
  @Requires(Role.EDITOR)
  @ResponseStatus(HttpStatus.ACCEPTED)
  @Operation(summary = "Repair from the source, or without one remove duplicates by a rule")
  OperationView startRepair(
      @PathVariable String name, @RequestBody(required = false) @Nullable RepairRule rule) {
    return repairs.start(tables.get(name), Objects.requireNonNullElse(rule, RepairRule.NONE));
  }

  @GetMapping("/verify/schedule")
  @Requires(Role.VIEWER)
  @Operation(summary = "Read a table's schedule of verifications")
  VerificationSchedule getSchedule(@PathVariable String name) {
    return schedules
        .find(tables.get(name).id())
        .orElseThrow(() -> RefusedException.of(Reason.NOT_FOUND, "The table has no schedule."));
  }

  @PutMapping("/verify/schedule")
  @Requires(Role.EDITOR)
  @Operation(summary = "Verify a table at an interval")
  @ApiResponse(responseCode = "200", description = "Replaced")
  @ApiResponse(responseCode = "201", description = "Created")
  ResponseEntity<VerificationSchedule> putSchedule(
      @PathVariable String name, @RequestBody ScheduleRequest request) {
    ReplicatedTable table = tables.get(name);
    HttpStatus status = schedules.find(table.id()).isEmpty() ? HttpStatus.CREATED : HttpStatus.OK;
    return ResponseEntity.status(status).body(schedules.save(table, request));
  }

  @DeleteMapping("/verify/schedule")
  @Requires(Role.EDITOR)
  @ResponseStatus(HttpStatus.NO_CONTENT)
  @Operation(summary = "Stop verifying a table at an interval")
  void deleteSchedule(@PathVariable String name) {
    schedules.remove(tables.get(name));
  }
}
