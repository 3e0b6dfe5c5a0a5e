package dev.lopper.sandbox.job;

import dev.lopper.sandbox.model.Json;
import tools.jackson.databind.JsonNode;

/** What names a job. */
record JobKey(String project, String id) {
  static JobKey of(JsonNode job) {
    JsonNode reference = job.path("jobReference");
    return new JobKey(Json.text(reference, "projectId"), Json.text(reference, "jobId"));
  }
}
