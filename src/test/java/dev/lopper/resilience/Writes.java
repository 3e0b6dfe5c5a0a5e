package dev.lopper.resilience;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.bigquery.BigQuery.JobListOption;
import com.google.cloud.bigquery.Job;
import com.google.cloud.bigquery.JobStatistics;
import com.google.cloud.bigquery.QueryJobConfiguration;
import dev.lopper.testing.Api;
import dev.lopper.testing.SandboxClient;
import dev.lopper.testing.TestTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** The statements that took effect, by the sandbox's own list of jobs. */
final class Writes {
  private final List<Job> jobs;

  Writes(SandboxClient bigQuery, Instant since) {
    jobs =
        bigQuery
            .google()
            .listJobs(JobListOption.minCreationTime(since.toEpochMilli()))
            .streamAll()
            .filter(job -> job.getStatus().getError() == null)
            .filter(job -> sql(job).matches("(?s)(MERGE|INSERT).*"))
            .sorted(Comparator.comparing(job -> job.<JobStatistics>getStatistics().getStartTime()))
            .toList();
  }

  /** Each ran once, in the order of the table's history, and the history has them all. */
  int assertOnceAndInOrder(Api api, TestTable table) {
    List<Job> own = jobs.stream().filter(job -> sql(job).contains(table.name)).toList();
    // A statement names its flush's staging table, so only a duplicate has the same text.
    assertThat(own).map(Writes::sql).isNotEmpty().doesNotHaveDuplicates();
    assertThat(own).map(job -> job.getJobId().getJob()).isEqualTo(recorded(api, table));
    return own.size();
  }

  private static List<String> recorded(Api api, TestTable table) {
    List<String> ids = new ArrayList<>();
    String cursor = "";
    do {
      JsonNode page = api.get(table.route() + "/merges?cursor=" + cursor).expect(200).json();
      for (JsonNode merge : page.get("items")) {
        assertThat(merge.findValuesAsString("state")).doesNotContain("RUNNING");
        ids.addAll(
            0,
            merge
                .get("jobs")
                .valueStream()
                .filter(job -> job.get("kind").asString().matches("MERGE|INSERT"))
                .filter(job -> job.get("state").asString().equals("DONE"))
                .map(job -> job.get("jobId").asString())
                .toList());
      }
      cursor = page.hasNonNull("next") ? page.get("next").asString() : "";
    } while (!cursor.isEmpty());
    return ids;
  }

  private static String sql(Job job) {
    return job.getConfiguration() instanceof QueryJobConfiguration query ? query.getQuery() : "";
  }
}
