package dev.lopper.insight.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.insight.waste.WasteReport;
import dev.lopper.insight.waste.WasteSurveys;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/destinations/{name}/waste")
@Tag(name = "Where to start")
class WasteRoutes {
  static final String DEFAULT_DAYS = "7";

  private final WasteSurveys wasteSurveys;

  WasteRoutes(WasteSurveys wasteSurveys) {
    this.wasteSurveys = wasteSurveys;
  }

  @GetMapping
  @Requires(Role.VIEWER)
  @Operation(summary = "Read the last ranking by MERGE spend, and the price of a new one")
  WasteReport getWaste(
      @PathVariable String name, @RequestParam(defaultValue = DEFAULT_DAYS) int days) {
    return wasteSurveys.report(name, days);
  }

  @PostMapping("/refresh")
  @Requires(Role.EDITOR)
  @Operation(summary = "Rank the project's tables anew, with a billed query")
  WasteReport refreshWaste(
      @PathVariable String name, @RequestParam(defaultValue = DEFAULT_DAYS) int days) {
    BigQueryRefusals.run(() -> wasteSurveys.refresh(name, days));
    return wasteSurveys.report(name, days);
  }
}
