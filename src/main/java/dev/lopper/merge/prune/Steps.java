package dev.lopper.merge.prune;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.bigquery.JobStats;
import dev.lopper.bigquery.sql.StagedJoin;
import dev.lopper.bigquery.sql.Staging;
import dev.lopper.change.Row;
import dev.lopper.merge.HoldException;
import dev.lopper.run.Job;
import dev.lopper.run.JobJournal;
import dev.lopper.run.JobStatement;
import dev.lopper.run.OutdatedRunException;
import dev.lopper.schema.Columns;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import dev.lopper.schema.Value;
import dev.lopper.table.HoldCause;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A flush's jobs, numbered in the order taken. The same plan and changes give the same steps, so a
 * flush that is taken over walks through its journal to where it stopped.
 */
final class Steps {
  private static final int LOOKUP_ATTEMPTS = 3;

  private final FlushPlan flushPlan;
  private final JobJournal jobJournal;
  private final MergeReport mergeReport;
  private final List<StagedJoin> staged = new ArrayList<>();
  private int taken;
  private long bytesProcessed;

  Steps(FlushPlan flushPlan, JobJournal jobJournal, MergeReport mergeReport) {
    this.flushPlan = flushPlan;
    this.jobJournal = jobJournal;
    this.mergeReport = mergeReport;
  }

  StagedJoin stage(Staging staging) {
    String step = next();
    TableName name = jobJournal.stagingTable(step, flushPlan.target().name());
    String summary = "%s rows (checksum %x)".formatted(staging.size(), checksum(staging));
    TableDefinition table = TableDefinition.unpartitioned(name, staging.columns().list());
    long loaded =
        jobJournal
            .stage(step, flushPlan.target().name(), table, summary, staging.content())
            .figures()
            .rows();
    if (loaded != staging.size()) {
      throw mismatch("The staging load wrote %s of %s rows.".formatted(loaded, staging.size()));
    }
    StagedJoin join =
        new StagedJoin(flushPlan.target(), flushPlan.settings().primaryKey(), staging, name);
    staged.add(join);
    return join;
  }

  /** A staging table that lost rows looks just like keys that are not in the target. */
  void checkStagingIsWhole() {
    for (StagedJoin join : staged) {
      Optional<Long> rows =
          jobJournal.warehouse().catalog().find(join.stagingTable()).map(LiveTable::rows);
      if (!rows.equals(Optional.of((long) join.staging().size()))) {
        throw new OutdatedRunException("Its staging table was dropped or changed.");
      }
    }
  }

  /** Holds the table, unless a damaged staging table is the cause: that is simply staged again. */
  HoldException mismatch(String counts) {
    checkStagingIsWhole();
    return new HoldException(
        HoldCause.ROW_COUNT_MISMATCH,
        "The row counts of a merge do not add up. %s Check that nothing else writes to %s, then resume to merge the changes again."
            .formatted(counts, flushPlan.target().name()));
  }

  /** {@code reach} is how many partitions the job may touch, if it has a predicate. */
  JobStats write(String kind, String sql, @Nullable PartitionSet admitted, int reach) {
    JobStatement statement =
        JobStatement.writing(kind, sql, flushPlan.settings().maximumBytesBilled())
            .admitting(admitted);
    Job job = jobJournal.execute(next(), statement);
    ran(job, reach);
    return job.figures();
  }

  /** Only a look-up with a predicate has something to fall back on, and so gives up. */
  List<Row> lookUp(String sql, @Nullable PartitionSet admitted, Columns columns) {
    return query(sql, admitted, columns, admitted == null ? Integer.MAX_VALUE : LOOKUP_ATTEMPTS);
  }

  /** A look-up that the flush cannot do without. */
  List<Row> check(String sql, @Nullable PartitionSet admitted, Columns columns) {
    return query(sql, admitted, columns, Integer.MAX_VALUE);
  }

  private List<Row> query(
      String sql, @Nullable PartitionSet admitted, Columns columns, int mostAttempts) {
    JobStatement statement =
        JobStatement.reading(Job.LOOKUP, sql, flushPlan.settings().maximumBytesBilled())
            .admitting(admitted)
            .givingUpAfter(mostAttempts);
    String step = next();
    List<Row> rows = jobJournal.query(step, statement, columns);
    ran(jobJournal.recorded(step).orElseThrow(), admitted == null ? 0 : admitted.size());
    return rows;
  }

  void requireFullAccess(Columns read) {
    jobJournal
        .warehouse()
        .catalog()
        .protection()
        .requireFullAccess(flushPlan.target().name(), read.list());
  }

  /** By all the steps so far. */
  long bytesProcessed() {
    return bytesProcessed;
  }

  long dryRun(String sql) {
    return jobJournal.warehouse().jobs().dryRun(sql);
  }

  /** What the next step admitted, if an earlier pass has already taken it. */
  Optional<PartitionSet> recordedPartitionsOfNext() {
    return jobJournal
        .recorded(Integer.toString(taken + 1))
        .map(job -> job.statement().partitions());
  }

  /**
   * Whether the last step failed in a given way, for good. Only then may the flush go another way:
   * a failure that is not on record could turn out otherwise for whoever takes over.
   */
  boolean endedAs(BigQueryFailureException failure, FailureKind kind) {
    return failure.kind() == kind
        && jobJournal.recorded(Integer.toString(taken)).map(Job::failure).isPresent();
  }

  private void ran(Job job, int reach) {
    bytesProcessed += job.figures().bytesProcessed();
    mergeReport.ran(job, reach);
  }

  private String next() {
    return Integer.toString(++taken);
  }

  private static long checksum(Staging staging) {
    long sum = 0;
    for (Row row : staging.content()) {
      sum = checksum(sum, row.values());
    }
    return sum;
  }

  private static long checksum(long start, List<Value> values) {
    long sum = start;
    for (Value value : values) {
      sum *= 1_000_003;
      if (value instanceof Value.Scalar scalar) {
        sum += scalar.text().hashCode();
      } else if (value instanceof Value.Items items) {
        sum = checksum(sum, items.items());
      }
    }
    return sum;
  }
}
