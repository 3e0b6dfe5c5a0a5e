package dev.lopper.source.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.source.Connectors;
import dev.lopper.source.OfferedTables;
import dev.lopper.source.Source;
import dev.lopper.source.Sources;
import dev.lopper.support.Page;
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
@RequestMapping("/api/v1/sources/{name}")
@Tag(name = "Sources")
class SourceTableRoutes {
  private final Sources sources;
  private final OfferedTables offered;
  private final Connectors connectors;

  SourceTableRoutes(Sources sources, OfferedTables offered, Connectors connectors) {
    this.sources = sources;
    this.offered = offered;
    this.connectors = connectors;
  }

  @GetMapping("/tables")
  @Requires(Role.VIEWER)
  @Operation(summary = "List a source's tables or topics, each with a suggested partition column")
  Page<OfferedTables.Listed> listSourceTables(@PathVariable String name) {
    return Page.whole(offered.list(sources.get(name)));
  }

  @PostMapping("/resync")
  @Requires(Role.ADMIN)
  @ResponseStatus(HttpStatus.ACCEPTED)
  @Operation(summary = "Replace a PostgreSQL source's slot, and copy all its tables again")
  void resyncSource(@PathVariable String name) {
    Source source = sources.get(name);
    connectors.of(source).resync(source);
  }
}
