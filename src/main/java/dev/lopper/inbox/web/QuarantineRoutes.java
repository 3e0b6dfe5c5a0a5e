package dev.lopper.inbox.web;

import dev.lopper.access.Actor;
import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.inbox.Quarantine;
import dev.lopper.inbox.QuarantineSummary;
import dev.lopper.inbox.QuarantinedChange;
import dev.lopper.support.Page;
import dev.lopper.support.PageRequest;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.Tables;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/tables/{name}/quarantine")
@Tag(name = "Quarantine")
class QuarantineRoutes {
  record Affected(int changes) {}

  /**
   * @param revision given to a discard, it spares whatever is rejected after this page was read
   */
  @Schema(name = "PageQuarantinedChange")
  record Listing(List<QuarantinedChange> items, @Nullable String next, long revision) {}

  private final Tables tables;
  private final Quarantine quarantine;

  QuarantineRoutes(Tables tables, Quarantine quarantine) {
    this.tables = tables;
    this.quarantine = quarantine;
  }

  @GetMapping
  @Requires(Role.VIEWER)
  @Operation(
      summary = "List the quarantined changes, oldest first",
      description = "A VIEWER gets each one's cause, and no key, origin, change or message.")
  Listing listQuarantine(@PathVariable String name, @ParameterObject PageRequest page) {
    ReplicatedTable table = tables.get(name);
    long revision = quarantine.revision(table.id());
    Page<QuarantinedChange> listed = quarantine.list(table, page);
    if (!Actor.maySeeRows()) {
      listed = listed.map(QuarantinedChange::withoutRowData);
    }
    return new Listing(listed.items(), listed.next(), revision);
  }

  @GetMapping("/summary")
  @Requires(Role.VIEWER)
  @Operation(summary = "Count the quarantined changes, by state and by cause")
  QuarantineSummary summarizeQuarantine(@PathVariable String name) {
    return quarantine.summary(tables.get(name).id());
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
  @Operation(
      summary = "Discard the rejected changes, and retry those that wait",
      description =
          "Changes that are being retried are left alone. With the revision of a list or summary, so is whatever was rejected after it was read. With includeWaiting, the changes that wait are discarded too.")
  Affected discardAll(
      @PathVariable String name,
      @RequestParam(required = false) @Nullable Long revision,
      @RequestParam(defaultValue = "false") boolean includeWaiting) {
    long shown = Objects.requireNonNullElse(revision, Long.MAX_VALUE);
    return new Affected(quarantine.discardAll(tables.get(name), shown, includeWaiting).changes());
  }

  @DeleteMapping("/{id}")
  @Requires(Role.EDITOR)
  @Operation(summary = "Discard one change; those that wait for it are retried")
  Affected discardOne(@PathVariable String name, @PathVariable long id) {
    quarantine.discard(tables.get(name), id);
    return new Affected(1);
  }
}
