package dev.lopper.sandbox.store;

import dev.lopper.sandbox.model.Json;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Finished jobs, and those that a client was told are running. */
public record JobRecords(Session session) {
  private static final String UNFINISHED = "accepted_jobs ANTI JOIN jobs USING (project, id)";

  public Optional<ObjectNode> find(String project, String id) {
    return read("SELECT resource FROM jobs WHERE project = ? AND id = ?", project, id).stream()
        .findFirst();
  }

  /** Passes on each one's project and ID. */
  public void forEachFinished(BiConsumer<String, String> user) {
    session.forEach(
        "SELECT project, id FROM jobs", row -> user.accept(row.getString(1), row.getString(2)));
  }

  /** Newest first. */
  public List<ObjectNode> list(String project, long from, long to, long offset, long limit) {
    return read(
        "SELECT resource FROM (FROM jobs UNION ALL FROM %s) WHERE project = ? AND created BETWEEN ? AND ? ORDER BY created DESC, id LIMIT %d OFFSET %d"
            .formatted(UNFINISHED, limit, offset),
        project,
        from,
        to);
  }

  public void accept(ObjectNode job) {
    insert("accepted_jobs", job);
  }

  public void finish(ObjectNode job) {
    insert("jobs", job);
  }

  /**
   * Takes the jobs that were running when the sandbox last stopped. None of them had any effect.
   */
  public List<ObjectNode> takeInterrupted() {
    List<ObjectNode> jobs = read("SELECT resource FROM " + UNFINISHED);
    session.execute("DELETE FROM accepted_jobs");
    return jobs;
  }

  private void insert(String table, ObjectNode job) {
    JsonNode reference = job.path("jobReference");
    session.execute(
        "INSERT INTO " + table + " VALUES (?, ?, ?, ?)",
        Json.text(reference, "projectId"),
        Json.text(reference, "jobId"),
        Json.number(job.path("statistics"), "creationTime", 0),
        job.toString());
  }

  private List<ObjectNode> read(String sql, Object... parameters) {
    return session.texts(sql, parameters).stream().map(Json::parseObject).toList();
  }
}
