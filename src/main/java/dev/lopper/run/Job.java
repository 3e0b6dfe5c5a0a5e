package dev.lopper.run;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.JobStats;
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
    JobStatement statement,
    @Nullable TableName stagingTable,
    Instant createdAt,
    RunState state,
    @Nullable BigQueryFailureException failure,
    JobStats figures) {
  public static final String LOAD = "LOAD";
  public static final String LOOKUP = "LOOKUP";
  public static final String MERGE = "MERGE";

  public boolean loads() {
    return statement.kind().equals(LOAD);
  }

  /** Loads go only into tables of the run's own. */
  public boolean writesTarget() {
    return statement.writes() && !loads();
  }
}
