package dev.lopper.merge.prune;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.bigquery.JobStats;
import dev.lopper.bigquery.PartitionCounts;
import dev.lopper.bigquery.ResultCells;
import dev.lopper.bigquery.sql.CountSql;
import dev.lopper.bigquery.sql.LookupSql;
import dev.lopper.bigquery.sql.MergeSql;
import dev.lopper.bigquery.sql.RowNumbers;
import dev.lopper.bigquery.sql.StagedJoin;
import dev.lopper.bigquery.sql.StagedRow;
import dev.lopper.bigquery.sql.Staging;
import dev.lopper.change.Row;
import dev.lopper.insight.cost.Comparison;
import dev.lopper.merge.prune.MergeTarget.Write;
import dev.lopper.run.Job;
import dev.lopper.run.JobJournal;
import dev.lopper.run.JobStatement;
import dev.lopper.run.RunInterruptedException;
import dev.lopper.sandbox.syntax.Statement.Match;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import dev.lopper.schema.Value;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs a merge's statements on its BigQuery table, each as one step of the flush's journal. */
public final class BigQueryTarget implements MergeTarget {
  private static final int LOOKUP_ATTEMPTS = 3;
  private static final Columns NO_COLUMNS = Columns.of(List.of());

  private final FlushPlan plan;
  private final JobJournal journal;
  private final MergeReport report;
  private final List<StagedJoin> staged = new ArrayList<>();
  private int steps;
  private long bytesProcessed;

  public BigQueryTarget(FlushPlan plan, JobJournal journal, MergeReport report) {
    this.plan = plan;
    this.journal = journal;
    this.report = report;
  }

  @Override
  public void stage(Columns columns, List<StagedRow> rows) {
    Staging staging = new Staging(columns, rows);
    String step = nextStep();
    TableName name = journal.stagingTable(step, plan.target().name());
    String summary = "%s rows (checksum %x)".formatted(staging.size(), checksum(staging));
    TableDefinition table = TableDefinition.unpartitioned(name, staging.columns().list());
    long loaded =
        journal
            .stage(step, plan.target().name(), table, summary, staging.content())
            .figures()
            .rows();
    if (loaded != staging.size()) {
      throw RowCounts.mismatch(
          plan, this, "The staging load wrote %s of %s rows.".formatted(loaded, staging.size()));
    }
    staged.add(
        new StagedJoin(
            plan.target(),
            plan.settings().primaryKey(),
            plan.settings().metadata(),
            staging,
            name));
  }

  private StagedJoin join() {
    return staged.get(staged.size() - 1);
  }

  @Override
  public JobStats write(Write write, RowNumbers rows, @Nullable PartitionSet filter, int reach) {
    MergeSql sql = new MergeSql(join(), plan.settings().deletes(), plan.batchTime());
    String text =
        switch (write) {
          case MERGE_INSERTING_ALL -> sql.merge(rows, filter, MergeSql.Inserting.ALL);
          case MERGE_INSERTING_CERTAIN -> sql.merge(rows, filter, MergeSql.Inserting.CERTAIN);
          case MERGE_INSERTING_NONE -> sql.merge(rows, filter, MergeSql.Inserting.NONE);

          case INSERT_UNMATCHED -> sql.insertAbsent(rows, Objects.requireNonNull(filter));
          case INSERT -> sql.insert(rows);
        };
    return execute(write == Write.INSERT ? "INSERT" : Job.MERGE, text, filter, reach);
  }

  @Override
  public JobStats truncate(@Nullable PartitionSet filter, @Nullable Instant committedAt) {
    String sql =
        plan.softDeletes()
            ? MergeSql.markAll(
                plan.target(), plan.settings().metadata(), filter, plan.batchTime(), committedAt)
            : MergeSql.truncate(plan.target());
    return execute("TRUNCATE", sql, null, 0);
  }

  @Override
  public long countRows() {
    String sql =
        plan.softDeletes()
            ? CountSql.alive(plan.target(), plan.settings().metadata(), null)
            : CountSql.all(plan.target(), null);
    return PartitionCounts.of(query(sql, null, CountSql.RESULT, false)).total();
  }

  @Override
  public List<Match> lookUp(Keys keys, RowNumbers rows, @Nullable PartitionSet filter) {
    LookupSql sql = new LookupSql(join());
    Partitioning partitioning = plan.target().partitioning();
    return switch (keys) {
      case ALL -> matches(sql.locateAll(rows, filter), filter, partitioning, NO_COLUMNS, false);
      case UNCERTAIN -> matches(sql.locate(rows, filter), filter, partitioning, NO_COLUMNS, true);
      case NOT_INSERTABLE ->
          matches(sql.findUninsertable(rows, filter), filter, null, NO_COLUMNS, false);
    };
  }

  @Override
  public List<Comparison> compare(RowNumbers rows, @Nullable PartitionSet filter) {
    String outdated =
        new MergeSql(join(), plan.settings().deletes(), plan.batchTime()).changesStoredRow();
    return query(
            new LookupSql(join()).test(outdated, rows, filter), filter, LookupSql.TESTED, false)
        .stream()
        .map(ResultCells::new)
        .map(
            cells ->
                new Comparison(
                    (int) cells.number(Staging.NUMBER.name()),
                    Boolean.parseBoolean(cells.text(LookupSql.HOLDS.name()))))
        .toList();
  }

  @Override
  public List<Match> read(Columns columns, @Nullable PartitionSet filter) {
    journal
        .warehouse()
        .catalog()
        .protection()
        .requireFullAccess(plan.target().name(), columns.list());
    String sql = new LookupSql(join()).read(columns.list(), filter);
    return matches(sql, filter, plan.target().partitioning(), columns, true);
  }

  private List<Match> matches(
      String sql,
      @Nullable PartitionSet filter,
      @Nullable Partitioning by,
      Columns read,
      boolean hasFallback) {
    List<Column> columns = new ArrayList<>(List.of(Staging.NUMBER));
    if (by != null) {
      columns.add(Column.of(Column.OWN_PREFIX + "partition", by.type()));
    }
    int first = columns.size();
    columns.addAll(read.list());
    return query(sql, filter, Columns.of(columns), hasFallback).stream()
        .map(
            row ->
                new Match(
                    (int) new ResultCells(row).number(Staging.NUMBER.name()),
                    by == null ? Partition.NULL : by.partitionOf(row.get(1)),
                    new Row(read, row.values().subList(first, columns.size()))))
        .toList();
  }

  @Override
  public long estimateLookUp(PartitionSet filter) {
    return journal.warehouse().jobs().dryRun(new LookupSql(join()).measure(filter));
  }

  @Override
  public long bytesProcessed() {
    return bytesProcessed;
  }

  @Override
  public Optional<PartitionSet> recordedFilterOfNext() {
    return journal.recorded(Integer.toString(steps + 1)).map(job -> job.statement().partitions());
  }

  @Override
  public boolean endedAs(BigQueryFailureException failure, FailureKind kind) {
    return failure.kind() == kind
        && journal.recorded(Integer.toString(steps)).map(Job::failure).isPresent();
  }

  @Override
  public void checkStagingIsWhole() {
    for (StagedJoin join : staged) {
      Optional<Long> rows =
          journal.warehouse().catalog().find(join.stagingTable()).map(LiveTable::rows);
      if (!rows.equals(Optional.of((long) join.staging().size()))) {
        throw RunInterruptedException.startOver("Its staging table was dropped or changed.");
      }
    }
  }

  private JobStats execute(String kind, String sql, @Nullable PartitionSet filter, int reach) {
    JobStatement statement =
        JobStatement.writing(kind, sql, plan.settings().maximumBytesBilled()).withFilter(filter);
    Job job = journal.execute(nextStep(), statement);
    ran(job, reach);
    return job.figures();
  }

  /** A filtered look-up that the flush can do without gives up after a few attempts. */
  private List<Row> query(
      String sql, @Nullable PartitionSet filter, Columns columns, boolean hasFallback) {
    JobStatement statement =
        JobStatement.reading(Job.LOOKUP, sql, plan.settings().maximumBytesBilled())
            .withFilter(filter)
            .givingUpAfter(hasFallback && filter != null ? LOOKUP_ATTEMPTS : Integer.MAX_VALUE);
    String step = nextStep();
    List<Row> rows = journal.query(step, statement, columns);
    ran(journal.recorded(step).orElseThrow(), filter == null ? 0 : filter.size());
    return rows;
  }

  private void ran(Job job, int reach) {
    bytesProcessed += job.figures().bytesProcessed();
    report.ran(job, reach);
  }

  private String nextStep() {
    return Integer.toString(++steps);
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
