package dev.lopper.run;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.Destination;
import dev.lopper.bigquery.DestinationClient;
import dev.lopper.bigquery.DestinationClients;
import dev.lopper.bigquery.Destinations;
import dev.lopper.bigquery.JobStatus;
import dev.lopper.bigquery.Jobs;
import dev.lopper.schema.TableName;
import dev.lopper.support.RefusedException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Cancels the jobs of deleted tables. One that writes keeps its target locked until it ends. */
@Component
class AbandonedJobs {
  private static final Logger LOG = LoggerFactory.getLogger(AbandonedJobs.class);

  /** BigQuery queues a statement for at most 6 hours, and gives it three tries of 6 hours. */
  private static final Duration LONGEST_JOB = Duration.ofHours(24);

  private final LastWrites lastWrites;
  private final OpenJobs open;
  private final Destinations destinations;
  private final DestinationClients clients;
  private final Clock clock;

  AbandonedJobs(
      OpenJobs open,
      Destinations destinations,
      DestinationClients clients,
      Clock clock,
      LastWrites lastWrites) {
    this.lastWrites = lastWrites;
    this.open = open;
    this.destinations = destinations;
    this.clients = clients;
    this.clock = clock;
  }

  /** Call it again for as long as the job stays open. */
  void stop(OpenJob job) {
    try {
      if (stopped(job, clients.open(destinationFor(job)).labelled(null, "withdraw"))) {
        open.remove(job.jobId());
      }
    } catch (BigQueryFailureException | RefusedException unreachable) {
      Instant since = job.waitingSince();
      if (since != null && since.plus(LONGEST_JOB).isBefore(clock.instant())) {
        LOG.warn("The job {} could not be polled for a day, so it has ended", job.jobId());
        open.remove(job.jobId());
      }
    }
  }

  private boolean stopped(OpenJob job, DestinationClient warehouse) {
    TableName staging = job.stagingTable();
    if (staging != null) {
      TemporaryTables.drop(warehouse, staging);
    }
    Jobs jobs = job.jobs(warehouse);
    Optional<StartedJob> started = StartedJob.find(jobs, job.jobId());
    started.ifPresent(running -> running.cancel(job.jobId()));
    if (!job.writes()) {
      return true;
    }
    Optional<JobStatus> status =
        started.or(() -> StartedJob.withdraw(jobs, job.jobId())).map(StartedJob::seen);
    status.ifPresent(seen -> lastWrites.note(job.jobId(), seen));
    return status.map(JobStatus::done).orElse(true);
  }

  /** If its own is deleted too, whoever writes to the target next has one for the same project. */
  private String destinationFor(OpenJob job) {
    String target = String.valueOf(job.target());
    return destinations
        .find(job.destination())
        .or(
            () ->
                destinations.all().stream()
                    .filter(other -> target.startsWith(other.project() + "."))
                    .findFirst())
        .map(Destination::name)
        .orElse(job.destination());
  }
}
