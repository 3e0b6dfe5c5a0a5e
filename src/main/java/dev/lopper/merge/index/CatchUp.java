package dev.lopper.merge.index;

import dev.lopper.bigquery.sql.InformationSchemaSql;
import dev.lopper.bigquery.sql.ScanSql;
import dev.lopper.merge.index.StoredIndex.BegunCatchUp;
import dev.lopper.run.Job;
import dev.lopper.run.JobJournal;
import dev.lopper.run.JobStatement;
import dev.lopper.run.RunInterruptedException;
import dev.lopper.run.Runs;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableStates;
import dev.lopper.table.UniqueKeys;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Reads again the partitions that have changed since the watermark, whoever changed them. Building
 * is catching up from nothing. Merges go on meanwhile, with look-ups.
 *
 * <p>The new watermark is what the target was before anything was read. So the index describes the
 * target only if that is still so, and otherwise the next catch-up reads what has changed since.
 */
@Component
class CatchUp {
  private static final int JOB_ATTEMPTS = 3;

  private final IndexStore store;
  private final Runs runs;
  private final TableStates states;
  private final UniqueKeys uniqueKeys;
  private final JdbcClient jdbc;
  private final TransactionTemplate transaction;
  private final Clock clock;

  CatchUp(
      IndexStore store,
      Runs runs,
      TableStates states,
      UniqueKeys uniqueKeys,
      JdbcClient jdbc,
      TransactionTemplate transaction,
      Clock clock) {
    this.store = store;
    this.runs = runs;
    this.states = states;
    this.uniqueKeys = uniqueKeys;
    this.jdbc = jdbc;
    this.transaction = transaction;
    this.clock = clock;
  }

  void run(ReplicatedTable table, StoredIndex index, BegunCatchUp begun) {
    JobJournal journal = runs.journal(runs.get(begun.runId()));
    CatchUpPlan plan = plan(table, index, begun, journal);
    List<Job> scans = scan(table, begun, plan, journal);
    long expected =
        begun.readsAll()
            ? begun.live().rows()
            : plan.listedAndRead().mapToLong(ListedPartition::rows).sum();
    try (EntrySorter sorter = new EntrySorter(expected)) {
      ScannedKeys scanned = new ScannedKeys(begun.shape(), sorter);
      scans.forEach(job -> read(journal, job, scanned));
      // BigQuery may go on counting an expired partition's rows, which no query returns.
      plan.listedAndRead()
          .filter(each -> begun.live().definition().expired(each.partition(), begun.startedAt()))
          .forEach(scanned::countAsListed);
      write(table.id(), begun, plan, sorter, scanned.partitions());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private CatchUpPlan plan(
      ReplicatedTable table, StoredIndex index, BegunCatchUp begun, JobJournal journal) {
    Partitioning partitioning = begun.shape().partitioning();
    if (begun.readsAll()
        && begun.live().rows() <= CatchUpPlan.MAX_ROWS_PER_SCAN
        && begun.live().definition().partitionExpiry() == null) {
      return CatchUpPlan.ofAll(partitioning, List.of());
    }
    String sql = InformationSchemaSql.partitions(begun.shape().target());
    List<ListedPartition> listed =
        journal
            .query(
                "list", statement(table, "PARTITIONS", sql), InformationSchemaSql.PARTITION_COLUMNS)
            .stream()
            .map(row -> ListedPartition.of(partitioning, row))
            .toList();
    return begun.readsAll()
        ? CatchUpPlan.ofAll(partitioning, listed)
        : CatchUpPlan.ofChanged(
                Objects.requireNonNull(index.watermark()),
                store.partitions(table.id()),
                listed,
                begun.live(),
                begun.lastWrite())
            .orElseThrow(() -> RunInterruptedException.startOver(IndexChecks.LIST_LAGS));
  }

  private static List<Job> scan(
      ReplicatedTable table, BegunCatchUp begun, CatchUpPlan plan, JobJournal journal) {
    IndexShape shape = begun.shape();
    List<Job> jobs = new ArrayList<>();
    for (PartitionSet partitions : plan.scans(shape.partitioning())) {
      String step = "scan" + jobs.size();
      if (journal.recorded(step).isEmpty()) {
        journal.warehouse().catalog().protection().requireFullAccess(shape.target(), shape.key());
      }
      String sql = ScanSql.keys(begun.live().definition(), shape.keyNames(), partitions);
      jobs.add(journal.execute(step, statement(table, "KEY_SCAN", sql).withFilter(partitions)));
    }
    return jobs;
  }

  private static JobStatement statement(ReplicatedTable table, String kind, String sql) {
    return JobStatement.reading(kind, sql, table.settings().maximumBytesBilled())
        .givingUpAfter(JOB_ATTEMPTS);
  }

  private void read(JobJournal journal, Job job, ScannedKeys scanned) {
    journal
        .warehouse()
        .jobs()
        .read(
            job.jobId(),
            scanned.columns(),
            row -> {
              stopIfShuttingDown();
              scanned.add(row);
            });
  }

  private void write(
      long tableId,
      BegunCatchUp begun,
      CatchUpPlan plan,
      EntrySorter sorter,
      Map<Partition, IndexedPartition> read)
      throws IOException {
    BlockWriter writer =
        Objects.requireNonNull(
            transaction.execute(
                status -> {
                  StoredIndex now = store.lock(tableId);
                  if (!begun.equals(now.catchUp())) {
                    throw RunInterruptedException.ended();
                  }
                  store.keepOnly(tableId, plan.kept(), read.size());
                  Optional.ofNullable(now.watermark())
                      .ifPresent(old -> store.move(tableId, old.incomplete()));
                  return new BlockWriter(jdbc, transaction, tableId, now.nextGeneration());
                }));
    AtomicBoolean sharedHashes = new AtomicBoolean();
    sorter.forEachRange(
        entries -> {
          stopIfShuttingDown();
          sharedHashes.compareAndSet(false, writer.add(entries));
        });
    transaction.executeWithoutResult(
        status -> {
          states.lock(tableId);
          writer.requireCurrent();
          if (!runs.end(begun.runId(), null)) {
            throw RunInterruptedException.ended();
          }
          store.count(tableId, read, writer.firstNewGeneration());
          // Counted from what was read, so that an index which lacks a row cannot pass the check.
          long rows =
              store.partitions(tableId).values().stream().mapToLong(IndexedPartition::rows).sum();
          store.move(tableId, Watermark.of(begun.shape(), rows, begun.live()));
          store.endCatchUp(tableId, Duration.between(begun.startedAt(), clock.instant()));
          if (sharedHashes.get()) {
            uniqueKeys.requireCheck(tableId);
          }
        });
  }

  private void stopIfShuttingDown() {
    if (runs.stopping()) {
      throw RunInterruptedException.waiting("Waiting for another replica");
    }
  }
}
