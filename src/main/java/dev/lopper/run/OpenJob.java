package dev.lopper.run;

import dev.lopper.bigquery.DestinationClient;
import dev.lopper.bigquery.Jobs;
import dev.lopper.schema.TableName;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What it takes to poll or cancel a job without its run. Its migration explains the fields. */
record OpenJob(
    String jobId,
    @Nullable Long runId,
    String destination,
    String project,
    String location,
    @Nullable String target,
    boolean writes,
    @Nullable TableName stagingTable,
    @Nullable Instant waitingSince) {

  /** The jobs among which it was sent, through a warehouse's credentials. */
  Jobs jobs(DestinationClient warehouse) {
    return warehouse.jobs().in(project, location);
  }

  boolean sentTo(DestinationClient warehouse) {
    return project.equals(warehouse.destination().jobProject())
        && location.equalsIgnoreCase(warehouse.destination().location());
  }
}
