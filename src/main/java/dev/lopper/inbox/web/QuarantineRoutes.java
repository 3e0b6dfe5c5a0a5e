package dev.lopper.inbox.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.api.Page;
import dev.lopper.api.PageRequest;
import dev.lopper.inbox.Quarantine;
import dev.lopper.inbox.QuarantinedChange;
import dev.lopper.table.Tables;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/tables/{name}/quarantine")
@Tag(name = "Quarantine")
class QuarantineRoutes {
  record Affected(int changes) {}

  private final Tables tables;
  private final Quarantine quarantine;

  QuarantineRoutes(Tables tables, Quarantine quarantine) {
    this.tables = tables;
    this.quarantine = quarantine;
  }

  @GetMapping
  @Requires(Role.VIEWER)
  @Operation(summary = "List the changes that were set aside, oldest first")
  Page<QuarantinedChange> listQuarantine(
      @PathVariable String name, @ParameterObject PageRequest page) {
    return quarantine.list(tables.get(name), page);
  }

  @PostMapping("/retry")
  @Requires(Role.EDITOR)
  @ResponseStatus(HttpStatus.ACCEPTED)
  @Operation(summary = "Retry every quarantined change")
  Affected retryAll(@PathVariable String name) {
    return new Affected(quarantine.retry(tables.get(name), null));
  }

  @PostMapping("/{id}/retry")
  @Requires(Role.EDITOR)
  @ResponseStatus(HttpStatus.ACCEPTED)
  @Operation(summary = "Retry one change, and those that wait for it")
  Affected retryOne(@PathVariable String name, @PathVariable long id) {
    return new Affected(quarantine.retry(tables.get(name), id));
  }

  @DeleteMapping
  @Requires(Role.EDITOR)
  @Operation(summary = "Discard every quarantined change")
  Affected discardAll(@PathVariable String name) {
    return new Affected(quarantine.discard(tables.get(name), null));
  }

  @DeleteMapping("/{id}")
  @Requires(Role.EDITOR)
  @Operation(summary = "Discard one change; those that wait for it are retried")
  Affected discardOne(@PathVariable String name, @PathVariable long id) {
    return new Affected(quarantine.discard(tables.get(name), id));
  }
}
