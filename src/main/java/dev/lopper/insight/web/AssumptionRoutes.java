package dev.lopper.insight.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.bigquery.Price;
import dev.lopper.insight.assumption.AssumptionCheck;
import dev.lopper.insight.assumption.AssumptionChecks;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/destinations/{name}/assumptions")
@Tag(name = "Destinations")
class AssumptionRoutes {
  record AssumptionCheckRequest(@Nullable Long maximumBytesBilled, @Nullable List<String> only) {}

  private final AssumptionChecks checks;

  AssumptionRoutes(AssumptionChecks checks) {
    this.checks = checks;
  }

  @GetMapping
  @Requires(Role.VIEWER)
  @Operation(summary = "Read the latest check of Lopper's assumptions about BigQuery")
  AssumptionCheck getAssumptions(@PathVariable String name) {
    return checks.latest(name);
  }

  @GetMapping("/price")
  @Requires(Role.VIEWER)
  @Operation(summary = "Price a check of the assumptions")
  Price priceAssumptions(@PathVariable String name) {
    return checks.price(name);
  }

  @PostMapping
  @Requires(Role.EDITOR)
  @ResponseStatus(HttpStatus.ACCEPTED)
  @Operation(summary = "Check the assumptions in a scratch dataset, with billed statements")
  AssumptionCheck checkAssumptions(
      @PathVariable String name,
      @RequestBody(required = false) @Nullable AssumptionCheckRequest request) {
    return request == null
        ? checks.start(name, null, null)
        : checks.start(name, request.maximumBytesBilled(), request.only());
  }

  @GetMapping("/report")
  @ApiResponse(
      responseCode = "200",
      description = "OK",
      content = @Content(mediaType = MediaType.TEXT_MARKDOWN_VALUE))
  @Requires(Role.VIEWER)
  @Operation(summary = "Read the latest check as Markdown, without names or data")
  ResponseEntity<String> getAssumptionReport(@PathVariable String name) {
    return ResponseEntity.ok()
        .contentType(new MediaType(MediaType.TEXT_MARKDOWN, StandardCharsets.UTF_8))
        .body(checks.latest(name).report());
  }
}
