package dev.lopper.table.web;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.api.FieldProblem;
import dev.lopper.api.Page;
import dev.lopper.api.PageRequest;
import dev.lopper.api.Refusal;
import dev.lopper.api.web.StrictJson;
import dev.lopper.table.AlertKind;
import dev.lopper.table.Alerts;
import dev.lopper.table.Precondition;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.SuspensionCause;
import dev.lopper.table.Suspensions;
import dev.lopper.table.TableEditor;
import dev.lopper.table.TableRequest;
import dev.lopper.table.TableSettings;
import dev.lopper.table.TableValidator;
import dev.lopper.table.Tables;
import dev.lopper.table.Validation;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;

@RestController
@RequestMapping("/api/v1/tables")
@Tag(name = "Tables")
class TableRoutes {
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record TableView(
      String name,
      long version,
      @JsonUnwrapped TableSettings settings,
      @Nullable List<FieldProblem> warnings) {
    static TableView of(ReplicatedTable table, @Nullable List<FieldProblem> warnings) {
      return new TableView(table.name(), table.version(), table.settings(), warnings);
    }
  }

  private final Tables tables;
  private final TableEditor editor;
  private final TableValidator validator;
  private final Alerts alerts;
  private final Suspensions suspensions;

  TableRoutes(
      Tables tables,
      TableEditor editor,
      TableValidator validator,
      Alerts alerts,
      Suspensions suspensions) {
    this.tables = tables;
    this.editor = editor;
    this.validator = validator;
    this.alerts = alerts;
    this.suspensions = suspensions;
  }

  @GetMapping
  @Requires(Role.VIEWER)
  @Operation(summary = "List the tables' settings, by name")
  Page<TableView> listTables(@ParameterObject PageRequest page) {
    return tables.page(page).map(table -> TableView.of(table, null));
  }

  @GetMapping("/{name}")
  @Requires(Role.VIEWER)
  @Operation(summary = "Read a table's settings, with their ETag")
  ResponseEntity<TableView> getTable(@PathVariable String name) {
    ReplicatedTable table = tables.get(name);
    return ResponseEntity.ok().eTag(table.etag()).body(TableView.of(table, null));
  }

  @PutMapping("/{name}")
  @Requires(Role.EDITOR)
  @Operation(summary = "Create or replace a table's settings, and create its target if need be")
  @ApiResponse(responseCode = "200", description = "Replaced")
  @ApiResponse(responseCode = "201", description = "Created")
  ResponseEntity<TableView> putTable(
      @PathVariable String name,
      @RequestBody TableRequest request,
      @RequestHeader(name = HttpHeaders.IF_MATCH, required = false) @Nullable String ifMatch,
      @RequestHeader(name = HttpHeaders.IF_NONE_MATCH, required = false)
          @Nullable String ifNoneMatch) {
    TableEditor.Saved saved = editor.save(name, request, new Precondition(ifMatch, ifNoneMatch));
    return ResponseEntity.status(saved.created() ? HttpStatus.CREATED : HttpStatus.OK)
        .eTag(saved.table().etag())
        .body(TableView.of(saved.table(), saved.warnings()));
  }

  @PostMapping("/{name}/validate")
  @Requires(Role.EDITOR)
  @Operation(summary = "Check settings, and save nothing")
  Validation validateTable(
      @PathVariable String name,
      @RequestBody @Schema(implementation = TableRequest.class) JsonNode body) {
    try {
      return validator.validate(name, StrictJson.read(body, TableRequest.class));
    } catch (Refusal refusal) {
      if (refusal.problems().isEmpty()) {
        throw refusal;
      }
      return new Validation(refusal.problems(), List.of());
    }
  }

  @DeleteMapping("/{name}")
  @Requires(Role.EDITOR)
  @ResponseStatus(HttpStatus.NO_CONTENT)
  @Operation(
      summary = "Stop replicating a table; its BigQuery table stays",
      description = "Answers 409 while changes are pending or quarantined, unless force is true.")
  void deleteTable(
      @PathVariable String name,
      @RequestParam(defaultValue = "false") boolean force,
      @RequestHeader(name = HttpHeaders.IF_MATCH, required = false) @Nullable String ifMatch) {
    editor.delete(name, force, new Precondition(ifMatch, null));
  }

  @GetMapping("/{name}/revisions")
  @Requires(Role.VIEWER)
  @Operation(summary = "List every version of a table's settings, newest first")
  Page<Tables.Revision> listRevisions(@PathVariable String name) {
    return Page.whole(tables.revisions(tables.get(name).id()));
  }

  @DeleteMapping("/{name}/alerts/{kind}")
  @Requires(Role.EDITOR)
  @ResponseStatus(HttpStatus.NO_CONTENT)
  @Operation(summary = "Dismiss an alert, which changes nothing but what is shown")
  void dismissAlert(@PathVariable String name, @PathVariable AlertKind kind) {
    alerts.dismiss(tables.get(name), kind);
  }

  @DeleteMapping("/{name}/suspensions/{cause}")
  @Requires(Role.EDITOR)
  @ResponseStatus(HttpStatus.NO_CONTENT)
  @Operation(
      summary = "Rely again on the promise that this cause suspended",
      description = "If the cause remains, merges can double rows.")
  void trustAgain(@PathVariable String name, @PathVariable SuspensionCause cause) {
    suspensions.trustAgain(tables.get(name), cause);
  }
}
