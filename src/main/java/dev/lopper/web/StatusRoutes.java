package dev.lopper.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.monitoring.TableStatus;
import dev.lopper.monitoring.TableStatuses;
import dev.lopper.table.Tables;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Tables")
class StatusRoutes {
  private final Tables tables;
  private final TableStatuses statuses;

  StatusRoutes(Tables tables, TableStatuses statuses) {
    this.tables = tables;
    this.statuses = statuses;
  }

  @GetMapping("/api/v1/tables/{name}/status")
  @Requires(Role.VIEWER)
  @Operation(summary = "Read a table's state, backlog and alerts")
  TableStatus getStatus(@PathVariable String name) {
    return statuses.of(tables.get(name));
  }
}
