package dev.lopper.merge.prune;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.bigquery.JobStats;
import dev.lopper.bigquery.sql.RowNumbers;
import dev.lopper.bigquery.sql.StagedRow;
import dev.lopper.change.Row;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a merge asks of its target. {@link BigQueryTarget} runs each call as a job, and the tests
 * have a target in memory. A null filter means all partitions.
 *
 * <p>Calls are numbered in the order made. The same plan and changes give the same calls, so a
 * flush that is taken over gets the recorded answers up to where it stopped.
 */
public interface MergeTarget {
  /** What a statement does with the staged rows. A row that matches is updated or deleted. */
  enum Write {
    /** Inserts those that match nothing. */
    MERGE_INSERTING_ALL,
    /** Inserts only those whose key cannot live outside the filter. */
    MERGE_INSERTING_CERTAIN,
    MERGE_INSERTING_NONE,

    /** Leaves matches alone, and so reads only the key and partition columns. */
    INSERT_UNMATCHED,
    /** Reads nothing, for keys that are known not to be in the target. */
    INSERT
  }

  /** Which staged keys a look-up is for. */
  enum Keys {
    ALL,
    UNCERTAIN,
    NOT_INSERTABLE
  }

  /**
   * A stored row that has a staged row's key.
   *
   * @param number that of the staged row
   * @param partition NULL in an unpartitioned table, and for {@link Keys#NOT_INSERTABLE}
   * @param row the columns that were asked for
   */
  record Match(int number, Partition partition, Row row) {}

  /**
   * A stored row beside the staged row that has its key.
   *
   * @param outdated whether a MERGE would delete it, or change any of its values
   */
  record Comparison(int number, boolean outdated) {}

  /** Loads rows, numbered from 0, into a new staging table, which the calls after it use. */
  void stage(Columns columns, List<StagedRow> rows);

  /** {@code reach} is how many partitions a filtered statement may touch. */
  JobStats write(Write write, RowNumbers rows, @Nullable PartitionSet filter, int reach);

  List<Match> lookUp(Keys keys, RowNumbers rows, @Nullable PartitionSet filter);

  /** Reads every written column, and so costs about as much as a MERGE. */
  List<Comparison> compare(RowNumbers rows, @Nullable PartitionSet filter);

  /** Reads some columns of the rows of all staged keys. */
  List<Match> read(Columns columns, @Nullable PartitionSet filter);

  /** Deletes every row, or with soft deletes marks those within the filter. */
  JobStats truncate(@Nullable PartitionSet filter, @Nullable Instant committedAt);

  /** With soft deletes, only those that are not marked. */
  long countRows();

  /** What a look-up in these partitions would read. Asking is free. */
  long estimateLookUp(PartitionSet filter);

  /** By all the calls so far. */
  long bytesProcessed();

  /** The filter of the next call, if an earlier attempt has already made that call. */
  Optional<PartitionSet> recordedFilterOfNext();

  /**
   * Whether the last call failed in a given way, for good. Only then may the flush go another way:
   * a failure that is not on record could turn out otherwise for whoever takes over.
   */
  boolean endedAs(BigQueryFailureException failure, FailureKind kind);

  /** Starts the flush over if a staging table lost rows, which looks just like keys not found. */
  void checkStagingIsWhole();
}
