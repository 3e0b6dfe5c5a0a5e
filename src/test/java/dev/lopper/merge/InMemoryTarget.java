package dev.lopper.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.bigquery.JobStats;
import dev.lopper.bigquery.sql.RowNumbers;
import dev.lopper.bigquery.sql.StagedRow;
import dev.lopper.change.Key;
import dev.lopper.change.Row;
import dev.lopper.insight.cost.Comparison;
import dev.lopper.merge.prune.FlushPlan;
import dev.lopper.merge.prune.MergeTarget;
import dev.lopper.merge.prune.MergeTarget.Write;
import dev.lopper.sandbox.syntax.Statement.Match;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.Value;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A target in memory, with a journal like a flush's: a call that is made again gives its recorded
 * answer, and must be the same call. It shares no code with the SQL.
 */
class InMemoryTarget implements MergeTarget {
  /** The replica died just after a job. */
  static final class KilledException extends RuntimeException {}

  private static final long ROW_BYTES = 16;

  private static final class StoredRow {
    final Map<String, Value> values = new HashMap<>();
    Partition partition;
    Instant deletedAt;

    StoredRow copy() {
      StoredRow copy = new StoredRow();
      copy.values.putAll(values);
      copy.partition = partition;
      copy.deletedAt = deletedAt;
      return copy;
    }
  }

  private record Call(String description, PartitionSet filter, long bytes, Object answer) {}

  private final Map<Key, List<StoredRow>> rows = new HashMap<>();
  private final List<Call> journal = new ArrayList<>();
  private FlushPlan plan;
  private List<StagedRow> staged;
  private int calls;
  private int jobsUntilKill;
  private long bytes;
  boolean wrote;

  /** Whether a matched row counts as updated even if none of its values changes. */
  boolean countsUnchanged = true;

  int comparisons;

  /** Told of each statement that changed rows, with the partitions that it added any to. */
  Consumer<Set<Partition>> onCommit = added -> {};

  /** The same for one that rewrote rows, but whose job tells of none. */
  Consumer<Set<Partition>> onUncountedCommit = added -> {};

  void startFlush(FlushPlan next) {
    plan = next;
    journal.clear();
    wrote = false;
  }

  /** The attempt is killed after so many new jobs; with 0, never. */
  void startAttempt(int jobs) {
    calls = 0;
    bytes = 0;
    jobsUntilKill = jobs;
  }

  long size() {
    return all().count();
  }

  /** Each row's key and partition. */
  List<Map.Entry<Key, Partition>> keys() {
    return rows.entrySet().stream()
        .flatMap(key -> key.getValue().stream().map(row -> Map.entry(key.getKey(), row.partition)))
        .toList();
  }

  /** Each as its values and whether it is marked, sorted. */
  List<String> lines(String... columns) {
    return all()
        .map(
            row ->
                Stream.concat(
                        Stream.of(columns)
                            .map(
                                name ->
                                    row.values.get(name) instanceof Value.Scalar value
                                        ? value.text()
                                        : "null"),
                        Stream.of(String.valueOf(row.deletedAt != null)))
                    .collect(Collectors.joining("|")))
        .sorted()
        .toList();
  }

  @SuppressWarnings("unchecked")
  private <T> T job(String description, PartitionSet filter, Supplier<T> run) {
    if (calls < journal.size()) {
      Call recorded = journal.get(calls++);
      assertThat(new Call(description, filter, recorded.bytes(), recorded.answer()))
          .as("A resumed flush's call")
          .isEqualTo(recorded);
      bytes += recorded.bytes();
      return (T) recorded.answer();
    }
    long read = filter == null ? 0 : estimateLookUp(filter);
    bytes += read;
    T answer = run.get();
    journal.add(new Call(description, filter, read, answer));
    calls++;
    if (--jobsUntilKill == 0) {
      throw new KilledException();
    }
    return answer;
  }

  @Override
  public void stage(Columns columns, List<StagedRow> loaded) {
    job("load", null, () -> loaded);
    assertThat(journal.get(calls - 1).answer()).as("A resumed flush's rows").isEqualTo(loaded);
    staged = loaded;
  }

  @Override
  public JobStats write(Write write, RowNumbers numbers, PartitionSet filter, int reach) {
    return job(write + " " + numbers, filter, () -> apply(write, numbers, filter));
  }

  private JobStats apply(Write write, RowNumbers numbers, PartitionSet filter) {
    wrote = true;

    long inserted = 0;
    long updated = 0;
    long deleted = 0;
    Set<Partition> modified = new HashSet<>();
    Set<Partition> added = new HashSet<>();
    for (StagedRow change : numbersOf(numbers).mapToObj(staged::get).toList()) {
      List<StoredRow> matches = write == Write.INSERT ? List.of() : matches(change, filter);
      if (matches.isEmpty() && change.insertable() && inserts(write, change)) {
        StoredRow row = new StoredRow();

        set(row, change);
        rows.computeIfAbsent(keyOf(change), key -> new ArrayList<>()).add(row);
        added.add(row.partition);
        inserted++;
      }
      if (write == Write.INSERT_UNMATCHED) {
        continue;
      }
      for (StoredRow row : matches) {
        modified.add(row.partition);
        if (change.deletes() && !plan.softDeletes()) {
          rows.get(keyOf(change)).remove(row);
          deleted++;
          continue;
        }
        if (update(row, change) || countsUnchanged) {
          updated++;
        }
        added.add(row.partition);
      }
    }
    modified.addAll(added);
    if (inserted + updated + deleted > 0) {
      onCommit.accept(added);
    } else if (!modified.isEmpty()) {
      onUncountedCommit.accept(added);
    }
    assertThat(modified).as("The partitions that one job modifies").hasSizeLessThanOrEqualTo(4_000);
    return new JobStats(
        0, 0, 0, 0, 0, inserted + updated + deleted, inserted, updated, deleted, false);
  }

  /** Says whether any value changed. */
  private boolean update(StoredRow row, StagedRow change) {
    StoredRow before = row.copy();
    if (change.writes()) {
      set(row, change);
    } else if (row.deletedAt == null) {
      row.deletedAt = Instant.MAX;
    }
    return !Objects.equals(before.deletedAt, row.deletedAt)
        || plan.columns().list().stream()
            .anyMatch(column -> !valueOf(before, column).equals(valueOf(row, column)));
  }

  private static boolean inserts(Write write, StagedRow change) {
    return switch (write) {
      case MERGE_INSERTING_ALL, INSERT_UNMATCHED, INSERT -> true;
      case MERGE_INSERTING_CERTAIN -> change.certain();
      case MERGE_INSERTING_NONE -> false;
    };
  }

  /** A row that an earlier batch has marked starts anew. */
  private void set(StoredRow row, StagedRow change) {
    if (row.deletedAt != null && !row.deletedAt.equals(plan.batchTime())) {
      row.values.clear();
    }
    for (Column column : change.row().columns().list()) {
      Value value = change.row().get(column.name());
      if (value.known()) {
        row.values.put(column.name(), value);
      }
    }
    row.deletedAt = change.deletes() ? plan.batchTime() : null;
    Partitioning by = plan.target().partitioning();
    if (!by.byIngestionTime()) {
      row.partition = by.partitionOf(row.values.getOrDefault(by.column(), Value.NULL));
    } else if (row.partition == null) {
      row.partition = by.partitionAt(plan.madeAt());
    }
  }

  @Override
  public List<Match> lookUp(Keys keys, RowNumbers numbers, PartitionSet filter) {
    IntStream sought =
        numbersOf(numbers)
            .filter(
                number ->
                    switch (keys) {
                      case ALL -> true;
                      case UNCERTAIN -> !staged.get(number).certain();
                      case NOT_INSERTABLE -> !staged.get(number).insertable();
                    });
    return job(keys + " " + numbers, filter, () -> find(sought, Columns.of(List.of()), filter));
  }

  @Override
  public List<Comparison> compare(RowNumbers numbers, PartitionSet filter) {
    comparisons++;
    return job(
        "compare " + numbers,
        filter,
        () ->
            numbersOf(numbers)
                .boxed()
                .flatMap(
                    number ->
                        matches(staged.get(number), filter).stream()
                            .map(row -> new Comparison(number, outdated(row, staged.get(number)))))
                .toList());
  }

  private boolean outdated(StoredRow row, StagedRow change) {
    return (change.deletes() && !plan.softDeletes()) || update(row.copy(), change);
  }

  @Override
  public List<Match> read(Columns columns, PartitionSet filter) {
    return job(
        "read " + columns, filter, () -> find(IntStream.range(0, staged.size()), columns, filter));
  }

  private List<Match> find(IntStream numbers, Columns columns, PartitionSet filter) {
    return numbers
        .boxed()
        .flatMap(
            number ->
                matches(staged.get(number), filter).stream()
                    .map(
                        row ->
                            new Match(
                                number,
                                row.partition,
                                new Row(
                                    columns,
                                    columns.list().stream()
                                        .map(column -> valueOf(row, column))
                                        .toList()))))
        .toList();
  }

  private static Value valueOf(StoredRow row, Column column) {
    return column.equals(Column.DELETED_AT) && row.deletedAt != null
        ? new Value.Scalar(row.deletedAt.toString())
        : row.values.getOrDefault(column.name(), Value.NULL);
  }

  @Override
  public JobStats truncate(PartitionSet filter, Instant committedAt) {
    return job(
        "truncate",
        filter,
        () -> {
          wrote = true;
          long live = liveRows();
          if (plan.softDeletes()) {
            all()
                .filter(row -> row.deletedAt == null)
                .forEach(row -> row.deletedAt = plan.batchTime());
          } else {
            rows.clear();
          }
          return new JobStats(0, 0, 0, 0, 0, live, 0, 0, 0, false);
        });
  }

  @Override
  public long countRows() {
    return job("count", null, this::liveRows);
  }

  private long liveRows() {
    return all().filter(row -> row.deletedAt == null).count();
  }

  @Override
  public long estimateLookUp(PartitionSet filter) {
    return ROW_BYTES * all().filter(row -> filter.contains(row.partition)).count();
  }

  @Override
  public long bytesProcessed() {
    return bytes;
  }

  @Override
  public Optional<PartitionSet> recordedFilterOfNext() {
    return journal.stream().skip(calls).findFirst().map(Call::filter);
  }

  @Override
  public boolean endedAs(BigQueryFailureException failure, FailureKind kind) {
    return failure.kind() == kind;
  }

  @Override
  public void checkStagingIsWhole() {}

  private Stream<StoredRow> all() {
    return rows.values().stream().flatMap(List::stream);
  }

  private List<StoredRow> matches(StagedRow change, PartitionSet filter) {
    return rows.getOrDefault(keyOf(change), List.of()).stream()
        .filter(row -> filter == null || filter.contains(row.partition))
        .toList();
  }

  private Key keyOf(StagedRow change) {
    return Key.of(change.row(), plan.settings().primaryKey());
  }

  private static IntStream numbersOf(RowNumbers numbers) {
    Set<Integer> skipped = Set.copyOf(numbers.skipped());
    return IntStream.rangeClosed(numbers.first(), numbers.last())
        .filter(number -> !skipped.contains(number));
  }
}
