package dev.lopper.run;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.DestinationClient;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.bigquery.JobStats;
import dev.lopper.bigquery.JobStatus;
import dev.lopper.bigquery.Jobs;
import dev.lopper.bigquery.sql.Sql;
import dev.lopper.change.Change;
import dev.lopper.change.Row;
import dev.lopper.inbox.Segment;
import dev.lopper.schema.Columns;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import dev.lopper.table.HoldCause;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes a run's steps so that each takes effect once, whoever is killed or stalled when.
 *
 * <p>A job's ID and SQL are stored before it is sent. Taking a step again returns its recorded
 * outcome, or sends the same ID again and waits for it. A new ID is drawn only after the last was
 * seen to fail. So a run is resumed by running its code again from the top, and a replica that
 * wakes up late can only send IDs that BigQuery has already run.
 *
 * <p>After a temporary {@link BigQueryFailureException} or {@link RunInterruptedException}, take
 * the same step later. A step's name may hold letters, digits, '_' and '-'.
 */
public final class JobJournal {
  private static final Duration STAGING_LIFETIME = Duration.ofHours(24);
  private static final JobStatement PROBE = JobStatement.reading("PROBE", "SELECT 1", null);
  private static final int MAX_FAILURES = 10;

  /** Two hours of attempts. Streamed rows leave their buffer within 90 minutes. */
  private static final int MAX_BUFFER_FAILURES = 60;

  private final LastWrites lastWrites;
  private final Run run;
  private final DestinationClient warehouse;
  private final JobStore store;
  private final OpenJobs open;
  private final JobWait wait;
  private final Clock clock;
  private final Set<TableName> staged = new HashSet<>();

  JobJournal(
      Run run,
      DestinationClient warehouse,
      JobStore store,
      OpenJobs open,
      JobWait wait,
      Clock clock,
      LastWrites lastWrites) {
    this.lastWrites = lastWrites;
    this.run = run;
    this.warehouse = warehouse;
    this.store = store;
    this.open = open;
    this.wait = wait;
    this.clock = clock;
  }

  public DestinationClient warehouse() {
    return warehouse;
  }

  /** The latest attempt at a step, if it has been begun. */
  public Optional<Job> recorded(String step) {
    return store.latest(run, step);
  }

  public Job execute(String step, JobStatement statement) {
    return take(step, statement, null, this::sendQuery, null);
  }

  /** The rows are stored with the job, so there should not be more than fit in memory. */
  public List<Row> query(String step, JobStatement statement, Columns columns) {
    Job job = take(step, statement, null, this::sendQuery, columns);
    return Segment.decode(store.result(job)).stream().map(Change::subject).toList();
  }

  /** For a result of any size, which is read from BigQuery as the stream is. */
  public Stream<Row> stream(String step, JobStatement statement, Columns columns) {
    return warehouse.jobs().result(execute(step, statement).jobId(), columns);
  }

  /**
   * Whether a step's job was seen to fail, in a way that waiting does not fix. It then wrote
   * nothing.
   */
  public boolean failedForGood(String step) {
    return recorded(step)
        .map(Job::failure)
        .filter(failure -> !failure.kind().temporary())
        .isPresent();
  }

  /** The name under which to take a step that is sent anew after each such failure. */
  public String retried(String step) {
    String name = step;
    for (int retry = 1; failedForGood(name); retry++) {
      name = step + "-retry" + retry;
    }
    return name;
  }

  /** Appends rows to a table. They are read only if BigQuery does not have the job yet. */
  public Job load(String step, TableName table, Iterable<Row> rows) {
    JobStatement statement =
        JobStatement.writing(Job.LOAD, "-- Load into " + Sql.name(table), null);
    return take(
        step, statement, null, job -> warehouse.jobs().load(job.jobId(), table, rows), null);
  }

  /** The same in place of the table's rows. */
  public Job replace(String step, TableName table, Iterable<Row> rows) {
    JobStatement statement =
        JobStatement.writing(Job.LOAD, "-- Replace the rows of " + Sql.name(table), null);
    return take(
        step, statement, null, job -> warehouse.jobs().replace(job.jobId(), table, rows), null);
  }

  /** The name of the table that {@link #stage} makes at a step. */
  public TableName stagingTable(String step, TableName target) {
    return warehouse.stagingTable(target, "_" + run.prefix() + step);
  }

  /**
   * Loads rows into a new, expiring table, which is dropped when the run is closed. The summary
   * must differ whenever the rows do, because BigQuery does not compare the content of a repeated
   * ID.
   */
  public Job stage(
      String step, TableName target, TableDefinition table, String summary, Iterable<Row> rows) {
    String text = "-- Load " + summary + " into " + Sql.name(table.name());
    Function<Job, JobStatus> sender =
        job -> {
          staged.add(table.name());
          warehouse
              .catalog()
              .protection()
              .createStaging(target, table, clock.instant().plus(STAGING_LIFETIME));
          return warehouse.jobs().load(job.jobId(), table.name(), rows);
        };
    return take(step, JobStatement.writing(Job.LOAD, text, null), table.name(), sender, null);
  }

  /** For a replica that finds its run over: it may have made tables that nobody else will drop. */
  public void dropWhatItStaged() {
    staged.forEach(warehouse.catalog()::drop);
  }

  /** Cancels a job of an ended run, and sees it to its end. */
  void cancel(Job job) {
    Optional<StartedJob> started = find(job);
    started.ifPresent(running -> running.cancel(job.jobId()));
    // A staging table is dropped by now, so a late load into one can only fail.
    if (started.isEmpty() && job.statement().writes() && job.stagingTable() == null) {
      started = StartedJob.withdraw(warehouse.jobs(), job.jobId());
    }
    if (started.isPresent()) {
      finish(job, started.get(), null);
    } else {
      BigQueryFailureException unsent =
          new BigQueryFailureException(FailureKind.NOT_FOUND, "It was never started.");
      store.end(run, job, JobStats.NONE, unsent, null);
    }
  }

  private Job take(
      String step,
      JobStatement statement,
      @Nullable TableName staging,
      Function<Job, JobStatus> sender,
      @Nullable Columns resultColumns) {
    Job job = store.latest(run, step).orElse(null);
    boolean fresh = job == null || (same(job, statement) && worthRetrying(job, statement));
    if (job != null && fresh && attemptsLeft(job) <= 1) {
      // During an outage this fails too, and the last attempt waits for the outage's end.
      execute(step + "-probe" + job.attempt(), PROBE);
    }
    if (job == null || fresh) {
      int attempt = job == null ? 1 : job.attempt() + 1;
      job = store.begin(run, warehouse.destination(), step, attempt, statement, staging);
    }
    if (!same(job, statement)) {
      throw RunInterruptedException.startOver(
          "The changes or their statements differ from those it began with.");
    }
    if (job.state() == RunState.RUNNING) {
      Optional<StartedJob> known = fresh ? Optional.empty() : find(job);
      StartedJob started =
          known.isPresent() ? known.get() : new StartedJob(warehouse.jobs(), send(job, sender));
      job = finish(job, started, resultColumns);
    }
    BigQueryFailureException failure = job.failure();
    if (failure == null) {
      return job;
    }
    if (attemptsLeft(job) <= 0) {
      throw RunInterruptedException.hold(
          HoldCause.REPEATED_FAILURE,
          "Its %s job failed %d times, while BigQuery ran other jobs. The last error: %s"
              .formatted(statement.kind(), job.attempt(), failure.sentence()));
    }
    throw failure.kind().temporary() && !worthRetrying(job, statement)
        ? new BigQueryFailureException(
            FailureKind.INVALID, "It failed " + job.attempt() + " times: " + failure.detail())
        : failure;
  }

  /** How many more jobs of a failed job's step may fail as it did, before the step gives up. */
  private int attemptsLeft(Job job) {
    BigQueryFailureException failure = job.failure();
    if (failure == null || job.statement().kind().equals(PROBE.kind())) {
      return Integer.MAX_VALUE;
    }
    return switch (failure.kind()) {
      case UNAVAILABLE, CONFLICT -> MAX_FAILURES - store.failures(job, failure.kind());
      case STREAMING_BUFFER -> MAX_BUFFER_FAILURES - store.failures(job, failure.kind());
      default -> Integer.MAX_VALUE;
    };
  }

  /** An ID is unique only within a project and location, and those may have changed in mid-run. */
  private Optional<StartedJob> find(Job job) {
    OpenJob elsewhere = open.find(job.jobId()).filter(sent -> !sent.sentTo(warehouse)).orElse(null);
    if (elsewhere == null) {
      return StartedJob.find(warehouse.jobs(), job.jobId());
    }
    Optional<StartedJob> started = StartedJob.find(warehouse.jobs(), job.jobId());
    if (started.isEmpty()) {
      started = findWhereSent(elsewhere);
      if (started.isPresent()) {
        return started;
      }
    }
    open.move(job.jobId(), warehouse.destination());
    return started;
  }

  private Optional<StartedJob> findWhereSent(OpenJob job) {
    Jobs former = job.jobs(warehouse);
    try {
      return StartedJob.find(former, job.jobId())
          .or(() -> job.writes() ? StartedJob.withdraw(former, job.jobId()) : Optional.empty());
    } catch (BigQueryFailureException failure) {
      if (failure.kind().temporary() || (job.writes() && job.waitingSince() != null)) {
        throw failure;
      }
      // It was never seen running, and the project was most likely replaced as it refuses jobs.
      return Optional.empty();
    }
  }

  private static boolean same(Job job, JobStatement statement) {
    return job.statement().sql().equals(statement.sql());
  }

  private static boolean worthRetrying(Job job, JobStatement statement) {
    BigQueryFailureException failure = job.failure();
    return failure != null
        && failure.kind().temporary()
        && (job.attempt() < statement.mostAttempts() || failure.kind() == FailureKind.QUOTA);
  }

  private JobStatus sendQuery(Job job) {
    JobStatement statement = job.statement();
    return warehouse.jobs().query(job.jobId(), statement.sql(), statement.maximumBytesBilled());
  }

  private JobStatus send(Job job, Function<Job, JobStatus> sender) {
    try {
      return sender.apply(job);
    } catch (BigQueryFailureException failure) {
      Optional<JobStatus> accepted =
          failure.kind() == FailureKind.UNAVAILABLE
              ? warehouse.jobs().status(job.jobId())
              : Optional.empty();
      // A refused write keeps its ID, since a stalled replica could yet get it accepted.
      if (accepted.isEmpty() && job.statement().writes()) {
        throw failure;
      }
      if (accepted.isEmpty()) {
        store.refused(job);
      }
      return accepted.orElse(new JobStatus(true, JobStats.NONE, failure, null, null));
    }
  }

  private Job finish(Job job, StartedJob started, @Nullable Columns resultColumns) {
    JobStatus status = wait.await(job.jobId(), started);
    lastWrites.note(job.jobId(), status);
    BigQueryFailureException failure = status.failure();
    if (failure != null || resultColumns == null) {
      return store.end(run, job, status.figures(), failure, null);
    }
    List<Change> rows = new ArrayList<>();
    try {
      started.jobs().read(job.jobId(), resultColumns, row -> rows.add(Change.upsert(row)));
    } catch (BigQueryFailureException unread) {
      unread.unless(FailureKind.NOT_FOUND);
      failure = new BigQueryFailureException(FailureKind.UNAVAILABLE, "Its result expired unread.");
    }
    return store.end(run, job, status.figures(), failure, Segment.encode(rows));
  }
}
