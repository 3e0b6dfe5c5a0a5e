package dev.lopper.merge.run;

import dev.lopper.bigquery.BigQueryFailure;
import dev.lopper.bigquery.JobFigures;
import dev.lopper.schema.TableName;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One attempt at one step of a run. It is RUNNING from before it is sent until it is seen to end.
 */
public record Job(
    long id,
    long runId,
    String step,
    int attempt,
    String jobId,
    Statement statement,
    @Nullable TableName stagingTable,
    Instant createdAt,
    Progress state,
    @Nullable BigQueryFailure failure,
    JobFigures figures) {
  public static final String LOAD = "LOAD";
  public static final String LOOKUP = "LOOKUP";
  public static final String MERGE = "MERGE";

  public boolean loads() {
    return statement.kind().equals(LOAD);
  }

  /** Loads go only into tables of the run's own. */
  boolean writesTarget() {
    return statement.writes() && !loads();
  }
}
