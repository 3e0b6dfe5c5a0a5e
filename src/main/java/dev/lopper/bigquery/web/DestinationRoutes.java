package dev.lopper.bigquery.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.bigquery.ConnectionCheck;
import dev.lopper.bigquery.Destination;
import dev.lopper.bigquery.DestinationRequest;
import dev.lopper.bigquery.Destinations;
import dev.lopper.support.Page;
import dev.lopper.support.Texts;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/destinations")
@Tag(name = "Destinations")
class DestinationRoutes {
  private final Destinations destinations;
  private final ConnectionCheck connectionCheck;

  DestinationRoutes(Destinations destinations, ConnectionCheck connectionCheck) {
    this.destinations = destinations;
    this.connectionCheck = connectionCheck;
  }

  @GetMapping
  @Requires(Role.VIEWER)
  @Operation(summary = "List the destinations")
  Page<Destination> listDestinations() {
    return Page.whole(destinations.all());
  }

  @GetMapping("/{name}")
  @Requires(Role.VIEWER)
  @Operation(summary = "Read a destination, without its key")
  Destination getDestination(@PathVariable String name) {
    return destinations.get(name);
  }

  @PutMapping("/{name}")
  @Requires(Role.ADMIN)
  @Operation(summary = "Create or replace a destination")
  ResponseEntity<Destination> putDestination(
      @PathVariable String name, @RequestBody DestinationRequest request) {
    boolean created = destinations.save(name, request);
    return ResponseEntity.status(created ? HttpStatus.CREATED : HttpStatus.OK)
        .body(destinations.get(name));
  }

  @DeleteMapping("/{name}")
  @Requires(Role.ADMIN)
  @ResponseStatus(HttpStatus.NO_CONTENT)
  @Operation(summary = "Delete a destination that no table uses")
  void deleteDestination(@PathVariable String name) {
    destinations.delete(name);
  }

  @PostMapping("/{name}/test")
  @Requires(Role.ADMIN)
  @Operation(summary = "Test the connection, and the rights on a dataset if one is given")
  ConnectionCheck.Report testDestination(
      @PathVariable String name, @RequestParam(required = false) @Nullable String dataset) {
    return connectionCheck.run(name, Texts.orNull(dataset));
  }
}
