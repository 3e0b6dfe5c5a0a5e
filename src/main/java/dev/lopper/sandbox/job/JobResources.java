package dev.lopper.sandbox.job;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.Json;
import dev.lopper.sandbox.store.Datasets;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The API's form of a job, at each step of its life. */
final class JobResources {
  private static final int MAX_LABELS = 64;
  private static final Pattern ID = Pattern.compile("[\\w-]{1,1024}");
  private static final Pattern LABEL =
      Pattern.compile(
          "[\\p{Ll}\\p{Lo}][\\p{Ll}\\p{Lo}\\p{N}_-]{0,62}=[\\p{Ll}\\p{Lo}\\p{N}_-]{0,63}");

  private JobResources() {}

  /** Checks a request, and gives the running job. */
  static ObjectNode accept(String project, JsonNode request) {
    JsonNode reference = request.path("jobReference");
    String id =
        reference.hasNonNull("jobId") ? Json.text(reference, "jobId") : "job_" + UUID.randomUUID();
    if (!ID.matcher(id).matches()) {
      throw ApiException.invalid(
          "Invalid job ID \""
              + id
              + "\". Job IDs must be alphanumeric (plus underscores and dashes)");
    }
    String location = Json.text(reference, "location");
    if (!location.isEmpty() && !location.equalsIgnoreCase(Datasets.LOCATION)) {
      throw ApiException.notFound(
          "Dataset was not found in location " + location + "; the sandbox is in US");
    }
    JsonNode configuration = request.path("configuration");
    checkLabels(configuration.path("labels"));
    String type =
        List.of("query", "load").stream()
            .filter(name -> configuration.path(name).isObject())
            .findFirst()
            .orElseThrow(
                () -> ApiException.invalid("The sandbox supports only query and load jobs"));
    ObjectNode job =
        Json.object().put("kind", "bigquery#job").put("user_email", "sandbox@localhost");
    job.put("id", project + ":" + Datasets.LOCATION + "." + id);
    job.putObject("jobReference")
        .put("projectId", project)
        .put("jobId", id)
        .put("location", Datasets.LOCATION);
    job.set(
        "configuration",
        ((ObjectNode) configuration).deepCopy().put("jobType", type.toUpperCase(Locale.ROOT)));
    String now = Long.toString(System.currentTimeMillis());
    job.putObject("statistics")
        .put("creationTime", now)
        .put("startTime", now)
        .put("modelled", true);
    job.putObject("status").put("state", "RUNNING");
    return job;
  }

  private static void checkLabels(JsonNode labels) {
    if (labels.size() > MAX_LABELS) {
      throw ApiException.invalid("Too many labels, allowed " + MAX_LABELS);
    }
    labels.forEachEntry(
        (key, value) -> {
          if (!LABEL.matcher(key + "=" + value.asString("")).matches()) {
            throw ApiException.invalid("Label " + key + " has invalid characters or is too long");
          }
        });
  }

  /** Slot time is the time that the sandbox took. */
  static ObjectNode succeeded(ObjectNode job, long startedAt) {
    ObjectNode statistics = ended(job).withObjectProperty("statistics");
    String slotMillis = Long.toString(Math.max(1, System.currentTimeMillis() - startedAt));
    statistics.put("totalSlotMs", slotMillis);
    if (statistics.path("query") instanceof ObjectNode query) {
      query.put("totalSlotMs", slotMillis);
    }
    return job;
  }

  /** A failed job is free, so it has no statistics of its own. */
  static ObjectNode failed(ObjectNode job, ApiException error) {
    ObjectNode status = ended(job).withObjectProperty("status");
    status.set("errorResult", error.toJson());
    ArrayNode errors = status.putArray("errors").add(error.toJson());
    if (error.getCause() instanceof ApiException detail) {
      errors.add(detail.toJson());
    }
    return job;
  }

  private static ObjectNode ended(ObjectNode job) {
    job.withObjectProperty("statistics").put("endTime", Long.toString(System.currentTimeMillis()));
    job.putObject("status").put("state", "DONE");
    return job;
  }
}
