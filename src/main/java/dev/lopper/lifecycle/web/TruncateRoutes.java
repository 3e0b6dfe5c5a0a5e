package dev.lopper.lifecycle.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.lifecycle.TruncateDecisions;
import dev.lopper.table.Tables;
import io.swagger.v3.oas.annotations.Operation;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/tables/{name}/truncate")
class TruncateRoutes {
  private final Tables tables;
  private final TruncateDecisions decisions;

  TruncateRoutes(Tables tables, TruncateDecisions decisions) {
    this.tables = tables;
    this.decisions = decisions;
  }

  @PostMapping("/apply")
  @Requires(Role.EDITOR)
  @ResponseStatus(HttpStatus.ACCEPTED)
  @Operation(tags = "Merges", summary = "Apply the TRUNCATE that waits, which empties the target")
  void applyTruncate(@PathVariable String name) {
    decisions.apply(tables.get(name));
  }

  @PostMapping("/ignore")
  @Requires(Role.EDITOR)
  @ResponseStatus(HttpStatus.ACCEPTED)
  @Operation(
      tags = "Merges",
      summary = "Ignore the TRUNCATE that waits, and keep the target's rows")
  void ignoreTruncate(@PathVariable String name) {
    decisions.ignore(tables.get(name));
  }
}
