package dev.lopper.operation.fill;

import dev.lopper.bigquery.FailureKind;
import dev.lopper.bigquery.sql.CountSql;
import dev.lopper.bigquery.sql.FillSql;
import dev.lopper.bigquery.sql.SideJoin;
import dev.lopper.bigquery.sql.SideTable;
import dev.lopper.merge.run.Job;
import dev.lopper.operation.Interruption;
import dev.lopper.operation.Stopping;
import dev.lopper.operation.Words;
import dev.lopper.operation.Work;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.table.TableSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes a loaded side table to its target, by DML, within the limit on modified partitions. It
 * ends only once each of the side table's rows is known to be in the target.
 */
public final class Filling {
  /** How much of an operation's progress bar lies before its filling. */
  public static final double BEGINS_AT = 0.85;

  /**
   * What writing a whole table did.
   *
   * @param surplus how many more rows the target has than were loaded
   */
  public record Whole(Written written, long surplus) {}

  private final Work work;
  private final String prefix;
  private final Loaded loaded;
  private final TableDefinition target;
  private final SideJoin join;
  private final FillSql sql;
  private final boolean empty;
  private String attempt = "";
  private Written written = Written.NOTHING;
  private long targetRows;

  public Filling(Work work, SideTable side, Loaded loaded) {
    this(work, "", side, loaded);
  }

  /** The prefix tells its steps from those of the operation's other fillings. */
  public Filling(Work work, String prefix, SideTable side, Loaded loaded) {
    LiveTable live = work.target();
    TableSettings settings = work.table().settings();
    this.work = work;
    this.prefix = prefix;
    this.loaded = loaded;
    this.target = live.definition();
    this.join = new SideJoin(target, settings.primaryKey(), side);
    this.sql = new FillSql(join, settings.deletes());
    this.empty = work.step(name("empty"), Boolean.class, () -> live.rows() == 0);
    if (!empty) {
      work.requireFullAccess(side.source().list());
    }
    work.stage("Planning the statements", BEGINS_AT);
  }

  /** Writes the side table's keys, and reads only the partitions that they are in. */
  public Written merge() {
    if (loaded.rows() > 0) {
      fill(this::upsertMatches);
    }
    return written;
  }

  /** The same for a side table that has all of a source's rows. */
  public Whole mergeWhole() {
    fill(this::upsertWhole);
    return new Whole(written, targetRows - loaded.rows());
  }

  /** {@code upsert} gives the partitions in which the keys can then be; null means any. */
  private void fill(Supplier<@Nullable PartitionSet> upsert) {
    Attempts.untilComplete(
        work,
        name("fill"),
        suffix -> {
          attempt = suffix;
          PartitionSet scope = null;
          if (empty && suffix.isEmpty()) {
            insert();
          } else {
            scope = upsert.get();
          }
          boolean allInserted = suffix.isEmpty() && written.inserted() == loaded.rows();
          return allInserted || loaded.rows() == 0 ? Optional.empty() : check(scope);
        });
  }

  private void insert() {
    if (loaded.rows() > 0) {
      List<Share> shares =
          loaded.surelyFitsOneStatement() || !join.placesRows()
              ? List.of(Share.EVERYTHING)
              : Share.ofTable(sidePartitions());
      write(shares, "insert", "INSERT", share -> sql.insert(share.partitions()));
    }
  }

  private @Nullable PartitionSet upsertWhole() {
    Counts before = count("before", () -> CountSql.all(target, target.partitioning()));
    targetRows = before.total();
    upsert(Share.ofTable(withSide(before)));
    return null;
  }

  private @Nullable PartitionSet upsertMatches() {
    if (target.partitioning() == null) {
      upsert(List.of(Share.EVERYTHING));
      return null;
    }
    List<Partition> partitions = withSide(count("matches", sql::countMatches));
    upsert(Share.ofPart(partitions));
    if (!join.placesRows()) {
      partitions.addAll(count("placed", sql::countMatches).partitions());
    }
    return Share.covering(partitions.isEmpty() ? List.of(Partition.NULL) : partitions);
  }

  private void upsert(List<Share> shares) {
    boolean alone = shares.size() == 1;
    if (!alone && join.placesRows()) {
      move();
    }
    write(shares, "upsert", Job.MERGE, share -> sql.upsert(share.partitions(), alone));
    if (!shares.contains(Share.EVERYTHING) && sql.leavesInserts(alone)) {
      execute("absent", Job.MERGE, sql::insertAbsent);
    }
  }

  // A row that was deleted by one statement and inserted by another would lose its other columns.
  private void move() {
    Counts leaving = count("leaving", sql::countLeaving);
    if (leaving.total() == 0) {
      return;
    }
    List<PartitionSet> from = Share.halves(leaving.partitions());
    List<PartitionSet> to = Share.halves(count("arriving", sql::countArriving).partitions());
    work.commit("writing", Stopping.WHEN_HELD);
    work.stage("Moving rows to their partitions", BEGINS_AT);
    for (int i = 0; i < from.size() * to.size(); i++) {
      PartitionSet left = from.get(i / to.size());
      PartitionSet entered = to.get(i % to.size());
      execute("move" + i, "MOVE", () -> sql.move(left, entered));
    }
  }

  private void write(
      List<Share> shares, String step, String kind, Function<Share, String> statement) {
    work.commit("writing", Stopping.WHEN_HELD);
    for (int i = 0; i < shares.size(); i++) {
      Share share = shares.get(i);
      work.stage(
          "Writing the target" + Words.statement(i, shares.size()),
          BEGINS_AT + 0.08 * i / shares.size());
      execute(step + i, kind, () -> statement.apply(share));
    }
  }

  private void execute(String step, String kind, Supplier<String> statement) {
    var figures = work.execute(name(step), kind, statement);
    written = written.plus(figures);
    targetRows += figures.inserted() - figures.deleted();
  }

  // A job's figures cannot tell a row that needed nothing from one that was dropped.
  private Optional<String> check(@Nullable PartitionSet scope) {
    work.stage("Checking that every row was written", 0.93);
    Counts counts = count("unwritten", () -> sql.countUnwritten(scope));
    long missed = work.step(name("missed"), Long.class, () -> unexpired(counts));
    return missed == 0
        ? Optional.empty()
        : Optional.of(
            "BigQuery reported %s, but %s of the %s did not reach the target. Lopper has kept them and the pending changes. Retry to write them again."
                .formatted(
                    written.words(), Words.number(missed), Words.count(loaded.rows(), "row")));
  }

  private long unexpired(Counts counts) {
    Partitioning by = target.partitioning();
    Duration expiry = target.partitionExpiry();
    return counts.partitions().stream()
        .filter(each -> by == null || expiry == null || !by.expired(each, expiry, work.now()))
        .mapToLong(counts::in)
        .sum();
  }

  private List<Partition> withSide(Counts inTarget) {
    List<Partition> partitions = new ArrayList<>(inTarget.partitions());
    if (join.placesRows()) {
      partitions.addAll(sidePartitions());
    }
    return partitions;
  }

  private List<Partition> sidePartitions() {
    Counts counts = Counts.query(work, prefix + "side", sql::countSide);
    if (!counts.fitOneTable()) {
      throw Interruption.failure(
          "The rows fall in too many partitions, so none was written. %s Cancel this first."
              .formatted(FailureKind.PARTITION_LIMIT.advice()));
    }
    return counts.partitions();
  }

  private Counts count(String step, Supplier<String> query) {
    return Counts.query(work, name(step), query);
  }

  private String name(String step) {
    return prefix + step + attempt;
  }
}
