package dev.lopper.insight.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.bigquery.QueryParameter;
import dev.lopper.insight.check.CheckResult;
import dev.lopper.insight.check.QueryCheck;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotNull;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Query check")
class QueryCheckRoutes {
  record QueryCheckRequest(
      @NotNull String sql, @Nullable List<@NotNull QueryParameter> parameters) {}

  private final QueryCheck check;

  QueryCheckRoutes(QueryCheck check) {
    this.check = check;
  }

  @PostMapping("/api/v1/destinations/{name}/query-check")
  @Requires(Role.VIEWER)
  @Operation(summary = "Dry-run a statement, and find its filters that do not prune")
  CheckResult checkQuery(@PathVariable String name, @Valid @RequestBody QueryCheckRequest request) {
    return BigQueryRefusals.ask(
        () ->
            check.check(
                name, request.sql(), Objects.requireNonNullElse(request.parameters(), List.of())));
  }
}
