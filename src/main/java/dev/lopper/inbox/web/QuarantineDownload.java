package dev.lopper.inbox.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.inbox.Quarantine;
import dev.lopper.inbox.QuarantinedChange;
import dev.lopper.schema.JsonText;
import dev.lopper.support.Page;
import dev.lopper.support.PageRequest;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.Tables;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import org.springframework.http.ContentDisposition;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** The quarantine as a file of JSON Lines, for a script or a browser. */
@RestController
@Tag(name = "Quarantine")
class QuarantineDownload {
  private static final int PAGE_SIZE = 200;

  private final Tables tables;
  private final Quarantine quarantine;

  QuarantineDownload(Tables tables, Quarantine quarantine) {
    this.tables = tables;
    this.quarantine = quarantine;
  }

  @GetMapping({"/api/v1/tables/{name}/quarantine/download", "/tables/{name}/quarantine/download"})
  @Requires(Role.EDITOR)
  @Operation(
      summary = "Download the quarantined changes, as lines that can be corrected and pushed")
  @ApiResponse(
      responseCode = "200",
      description = "One change a line, oldest first",
      content = @Content(mediaType = MediaType.APPLICATION_NDJSON_VALUE))
  void downloadQuarantine(@PathVariable String name, HttpServletResponse response)
      throws IOException {
    ReplicatedTable table = tables.get(name);
    response.setContentType(MediaType.APPLICATION_NDJSON_VALUE);
    response.setHeader(
        HttpHeaders.CONTENT_DISPOSITION,
        ContentDisposition.attachment()
            .filename(table.name() + "-quarantine.jsonl")
            .build()
            .toString());
    OutputStream out = response.getOutputStream();
    String cursor = null;
    do {
      Page<QuarantinedChange> page = quarantine.list(table, new PageRequest(cursor, PAGE_SIZE));
      for (QuarantinedChange item : page.items()) {
        out.write((line(item) + "\n").getBytes(StandardCharsets.UTF_8));
      }
      cursor = page.next();
    } while (cursor != null);
  }

  private static String line(QuarantinedChange item) {
    String change = item.change();
    if (change != null) {
      return change;
    }
    return JsonText.write(
        out -> {
          out.writeStartObject();
          out.writeStringProperty("origin", item.origin());
          out.writeStringProperty("message", item.message());
          out.writeEndObject();
        });
  }
}
