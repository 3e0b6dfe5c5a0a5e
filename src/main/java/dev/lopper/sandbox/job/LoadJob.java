package dev.lopper.sandbox.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.Field;
import dev.lopper.sandbox.model.Json;
import dev.lopper.sandbox.model.Schemas;
import dev.lopper.sandbox.model.TableId;
import dev.lopper.sandbox.store.JsonRows;
import dev.lopper.sandbox.store.Session;
import dev.lopper.sandbox.store.TableCatalog;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Loads an uploaded file of JSON Lines, plain or gzipped: all of it or nothing. */
record LoadJob(TableId target, JsonNode configuration, @Nullable Path upload) implements JobWork {
  private static final int BUFFER_BYTES = 1 << 16;

  @Override
  public Set<String> types() {
    return Set.of("LOAD");
  }

  @Override
  public List<TableId> tables() {
    return List.of(target);
  }

  @Override
  public Set<TableId> writes() {
    return Set.of(target);
  }

  @Override
  public boolean writesRows() {
    return true;
  }

  @Override
  public void run(Session session, ObjectNode job, RunOptions options) {
    if (upload == null
        || !Json.text(configuration, "sourceFormat").equals("NEWLINE_DELIMITED_JSON")) {
      throw ApiException.invalid("The sandbox loads only uploads of NEWLINE_DELIMITED_JSON");
    }
    JsonNode schema =
        configuration.path("schema").path("fields").isEmpty()
            ? new TableCatalog(session).get(target).resource().path("schema")
            : configuration.path("schema");
    List<Field> fields = Schemas.read(schema);
    if (fields.isEmpty()) {
      throw ApiException.invalid("No schema specified on job or table.");
    }
    JsonRows rows =
        new JsonRows(
            fields,
            Json.flag(configuration, "ignoreUnknownValues"),
            Json.number(configuration, "maxBadRecords", 0),
            true);
    try (BufferedReader reader = open(upload)) {
      JsonRows.Loaded loaded = rows.load(session, reader.lines().iterator());
      ObjectNode definition = Json.object().set("schema", schema.deepCopy());
      JobDestination.Written written =
          new JobDestination(session, target, configuration, "WRITE_APPEND")
              .write(definition, options.limited(loaded.query()));
      job.withObjectProperty("statistics")
          .putObject("load")
          .put("inputFiles", "1")
          .put("inputFileBytes", Long.toString(Files.size(upload)))
          .put("outputRows", Long.toString(written.rows()))
          .put("outputBytes", Long.toString(written.bytes()))
          .put("badRecords", Long.toString(loaded.badRecords()));
    } catch (IOException | UncheckedIOException e) {
      throw ApiException.invalid(JsonRows.UNREADABLE + e.getMessage());
    } catch (ApiException e) {
      String message = String.valueOf(e.getMessage());
      if (message.startsWith(JsonRows.UNREADABLE)) {
        throw summarised(e);
      }
      throw e.reason().equals("invalidQuery") ? ApiException.invalid(message) : e;
    }
  }

  /** BigQuery names a bad row's fault only among the job's other errors. */
  private static ApiException summarised(ApiException badRow) {
    ApiException summary =
        ApiException.invalid(
            JsonRows.UNREADABLE
                + "JSON table encountered too many errors, giving up. Please look into the errors[] collection for more details.");
    summary.initCause(badRow);
    return summary;
  }

  private static BufferedReader open(Path file) throws IOException {
    InputStream bytes = new BufferedInputStream(Files.newInputStream(file), BUFFER_BYTES);
    bytes.mark(2);
    boolean gzipped = (bytes.read() | (bytes.read() << 8)) == GZIPInputStream.GZIP_MAGIC;
    bytes.reset();
    InputStream plain = gzipped ? new GZIPInputStream(bytes, BUFFER_BYTES) : bytes;
    return new BufferedReader(new InputStreamReader(plain, UTF_8.newDecoder()), BUFFER_BYTES);
  }
}
