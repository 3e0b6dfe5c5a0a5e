package dev.lopper.lifecycle.config.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.lifecycle.config.ConfigurationFile;
import dev.lopper.lifecycle.config.ConfigurationReport;
import dev.lopper.lifecycle.config.Configurator;
import dev.lopper.lifecycle.config.Export;
import dev.lopper.support.RefusedException;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/configuration")
@Tag(name = "Configuration")
class ConfigurationRoutes {
  static final MediaType YAML = new MediaType(MediaType.APPLICATION_YAML, StandardCharsets.UTF_8);

  private final Export export;
  private final Configurator configurator;

  ConfigurationRoutes(Export export, Configurator configurator) {
    this.export = export;
    this.configurator = configurator;
  }

  @GetMapping
  @Requires(Role.VIEWER)
  @Operation(summary = "Export all destinations, sources and tables as YAML, without secrets")
  @ApiResponse(
      responseCode = "200",
      description = "The file",
      content =
          @Content(mediaType = MediaType.APPLICATION_YAML_VALUE, schema = @Schema(type = "string")))
  ResponseEntity<String> exportConfiguration() {
    return ResponseEntity.ok().contentType(YAML).body(export.yaml());
  }

  @PostMapping
  @Requires(Role.ADMIN)
  @Operation(
      summary = "Apply a YAML file, or with dryRun only show the difference",
      description = "With prune, what the file's sections leave out is deleted.",
      requestBody =
          @io.swagger.v3.oas.annotations.parameters.RequestBody(
              content =
                  @Content(
                      mediaType = MediaType.APPLICATION_YAML_VALUE,
                      schema = @Schema(type = "string"))))
  ConfigurationReport applyConfiguration(
      @RequestBody String yaml,
      @RequestParam(defaultValue = "false") boolean dryRun,
      @RequestParam(defaultValue = "false") boolean prune,
      HttpServletRequest request) {
    refuseDoubtfulParameters(request);
    ConfigurationFile file = ConfigurationFile.uploaded(yaml);
    if (dryRun) {
      return configurator.preview(file, prune);
    }
    ConfigurationReport report = configurator.apply(file, prune, changes -> true);
    if (!report.applied()) {
      throw RefusedException.invalid(report.errors());
    }
    return report;
  }

  /** A misspelt or empty dryRun must not apply the file. */
  private static void refuseDoubtfulParameters(HttpServletRequest request) {
    request
        .getParameterMap()
        .forEach(
            (name, values) -> {
              if (!Set.of("dryRun", "prune").contains(name)
                  || values.length != 1
                  || values[0].isBlank()) {
                throw RefusedException.invalid(
                    name, "The parameters are dryRun and prune, each once, and true or false.");
              }
            });
  }
}
