package dev.lopper.source.push.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.source.push.AcceptedChanges;
import dev.lopper.source.push.Pushes;
import dev.lopper.support.web.SentBody;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Changes")
class PushRoutes {
  private final Pushes pushes;

  PushRoutes(Pushes pushes) {
    this.pushes = pushes;
  }

  @PostMapping("/api/v1/tables/{name}/changes")
  @Requires(Role.INGEST)
  @Operation(
      summary = "Push changes: all are accepted, or none",
      requestBody =
          @RequestBody(
              required = true,
              description = "JSON Lines or a JSON array, of changes or of Debezium's envelopes.",
              content =
                  @Content(
                      mediaType = MediaType.APPLICATION_NDJSON_VALUE,
                      schema =
                          @Schema(
                              type = "string",
                              example = "{\"op\": \"upsert\", \"after\": {\"id\": 1}}"))))
  @ApiResponse(
      responseCode = "202",
      description =
          "Every change is durable. A body that is sent again with its Idempotency-Key adds nothing.")
  ResponseEntity<AcceptedChanges> pushChanges(
      @PathVariable String name,
      @RequestHeader(name = "Idempotency-Key", required = false) @Nullable String idempotencyKey,
      HttpServletRequest request)
      throws IOException {
    SentBody body = SentBody.of(request);
    // The type is fixed, or an Accept header could fail the reply to changes that were taken.
    return ResponseEntity.status(HttpStatus.ACCEPTED)
        .contentType(MediaType.APPLICATION_JSON)
        .body(pushes.accept(name, idempotencyKey, body));
  }
}
