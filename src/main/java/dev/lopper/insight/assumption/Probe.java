package dev.lopper.insight.assumption;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.DestinationClient;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.bigquery.JobStatus;
import dev.lopper.bigquery.Pricing;
import dev.lopper.bigquery.ScratchDataset;
import dev.lopper.bigquery.ScratchDataset.Sent;
import dev.lopper.bigquery.sql.Sql;
import dev.lopper.change.Row;
import dev.lopper.schema.Columns;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.TableName;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * One experiment's use of the scratch dataset. BigQuery refuses any statement that would bill more
 * than is left of the cap.
 */
final class Probe {
  /** The experiment cannot reach a verdict. */
  static final class UndecidedException extends RuntimeException {
    private final Observation observation;

    UndecidedException(Observation observation) {
      super(observation.observed());
      this.observation = observation;
    }
  }

  private static final Set<FailureKind> FAILS_EVERY_EXPERIMENT =
      Set.of(FailureKind.CREDENTIALS, FailureKind.DENIED, FailureKind.DISABLED);

  private final ScratchDataset dataset;
  private final DestinationClient client;
  private final Assumption assumption;
  private final long cap;
  private long billed;

  Probe(DestinationClient client, ScratchDataset dataset, Assumption assumption, long cap) {
    this.client = client;
    this.dataset = dataset;
    this.assumption = assumption;
    this.cap = cap;
  }

  /** Throws {@link BigQueryFailureException} if no later experiment should run either. */
  Observation observe() {
    if (assumption.mostBytesBilled() > cap) {
      return Observation.notChecked("the cap leaves too little");
    }
    try {
      return assumption.experiment().apply(this);
    } catch (UndecidedException undecided) {
      return undecided.observation;
    }
  }

  static UndecidedException undecided(String why) {
    return new UndecidedException(new Observation(AssumptionVerdict.INCONCLUSIVE, why, null));
  }

  long billed() {
    return billed;
  }

  DestinationClient client() {
    return client;
  }

  TableName table() {
    return dataset.table(assumption.id());
  }

  /** With {@code $T} for the experiment's table. */
  private String complete(String sql) {
    return sql.replace("$T", Sql.name(table()));
  }

  LiveTable metadata() {
    return dataset
        .find(table())
        .orElseThrow(() -> undecided("tables.get did not find a new table"));
  }

  /** For a statement that must succeed. */
  JobStatus run(String sql) {
    return succeeded(attempt(sql)).status();
  }

  List<Row> query(String sql, Columns columns) {
    return dataset.rows(succeeded(attempt(sql)), columns);
  }

  Sent attempt(String sql) {
    // Bills are whole MiB.
    return attempt(sql, (cap - billed) / Pricing.MIB * Pricing.MIB);
  }

  Sent attempt(String sql, long maximumBytesBilled) {
    requireLeft(Pricing.MINIMUM_PER_TABLE);
    return finish(dataset.start(complete(sql), maximumBytesBilled));
  }

  /** Starts a statement on one table so many times at once. */
  List<Sent> attemptAtOnce(String sql, int times) {
    requireLeft(times * Pricing.MINIMUM_PER_TABLE);
    List<Sent> started =
        IntStream.range(0, times)
            .mapToObj(i -> dataset.start(complete(sql), Pricing.MINIMUM_PER_TABLE))
            .toList();
    return started.stream().map(this::finish).toList();
  }

  /** Loads are free. */
  Sent load(TableName into, byte[] lines) {
    return finish(dataset.load(into, lines));
  }

  ScratchDataset.Estimate estimate(String sql) {
    return dataset.estimate(complete(sql));
  }

  static Sent succeeded(Sent job) {
    if (job.status().failure() != null) {
      throw new UndecidedException(Observation.ofFailure(AssumptionVerdict.INCONCLUSIVE, job));
    }
    return job;
  }

  /**
   * Whether BigQuery refused a statement for want of a partition filter. Any other failure decides
   * nothing.
   */
  static boolean lacksFilter(Sent job) {
    BigQueryFailureException failure = job.status().failure();
    if (failure != null && failure.verbatim().contains("partition elimination")) {
      return true;
    }
    succeeded(job);
    return false;
  }

  /** For a statement that must read something, so that no bytes is a figure that was left out. */
  static long bytesRead(JobStatus job) {
    long bytes = job.figures().bytesProcessed();
    if (bytes == 0) {
      throw undecided("BigQuery reported no bytes");
    }
    return bytes;
  }

  private void requireLeft(long bytes) {
    if (bytes > cap - billed) {
      throw undecided("the cap was reached");
    }
  }

  private Sent finish(Sent started) {
    Sent job = dataset.await(started);
    billed += job.status().figures().bytesBilled();
    BigQueryFailureException failure = job.status().failure();
    if (failure != null && FAILS_EVERY_EXPERIMENT.contains(failure.kind())) {
      throw failure;
    }
    return job;
  }
}
