package dev.lopper.sync.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.source.Sources;
import dev.lopper.sync.Sync;
import dev.lopper.sync.Syncs;
import dev.lopper.table.Tables;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1")
@Tag(name = "Syncs")
class SyncRoutes {
  private final Syncs syncs;
  private final Tables tables;
  private final Sources sources;

  SyncRoutes(Syncs syncs, Tables tables, Sources sources) {
    this.syncs = syncs;
    this.tables = tables;
    this.sources = sources;
  }

  @PostMapping("/tables/{name}/sync")
  @Requires(Role.EDITOR)
  @ResponseStatus(HttpStatus.ACCEPTED)
  @Operation(summary = "Get all that a table's source has committed into BigQuery now")
  Sync syncTable(@PathVariable String name) {
    return syncs.start(tables.get(name));
  }

  @PostMapping("/sources/{name}/sync")
  @Requires(Role.EDITOR)
  @ResponseStatus(HttpStatus.ACCEPTED)
  @Operation(summary = "Get all that a source has committed into BigQuery now")
  Sync syncSource(@PathVariable String name) {
    return syncs.start(sources.get(name));
  }

  @GetMapping("/syncs/{id}")
  @Requires(Role.VIEWER)
  @Operation(summary = "Read whether a sync is running, done or failed")
  Sync getSync(@PathVariable String id) {
    return syncs.get(id);
  }
}
