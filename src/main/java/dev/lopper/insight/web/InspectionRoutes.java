package dev.lopper.insight.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.insight.advice.Advice;
import dev.lopper.insight.advice.Adviser;
import dev.lopper.insight.details.Inspector;
import dev.lopper.insight.details.TableDetails;
import dev.lopper.table.Tables;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/tables/{name}")
@Tag(name = "Details and advice")
class InspectionRoutes {
  private final Tables tables;
  private final Inspector inspector;
  private final Adviser adviser;

  InspectionRoutes(Tables tables, Inspector inspector, Adviser adviser) {
    this.tables = tables;
    this.inspector = inspector;
    this.adviser = adviser;
  }

  @GetMapping("/details")
  @Requires(Role.VIEWER)
  @Operation(summary = "Read a target's definition, its partitions and the price of a refresh")
  TableDetails getDetails(@PathVariable String name) {
    return BigQueryRefusals.ask(() -> TableDetails.of(inspector.inspect(tables.get(name))));
  }

  @PostMapping("/details/refresh")
  @Requires(Role.EDITOR)
  @Operation(summary = "Read the partitions' sizes anew, with a billed query")
  TableDetails refreshDetails(@PathVariable String name) {
    BigQueryRefusals.run(() -> inspector.readSizes(tables.get(name)));
    return getDetails(name);
  }

  @GetMapping("/advice")
  @Requires(Role.VIEWER)
  @Operation(summary = "Read estimates of what would make a table cheaper or safer")
  Advice getAdvice(@PathVariable String name) {
    return BigQueryRefusals.ask(() -> adviser.advise(tables.get(name)));
  }
}
