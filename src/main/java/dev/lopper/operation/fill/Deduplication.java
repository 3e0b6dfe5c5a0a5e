package dev.lopper.operation.fill;

import dev.lopper.bigquery.JobFigures;
import dev.lopper.bigquery.Protection;
import dev.lopper.bigquery.sql.DuplicateSql;
import dev.lopper.bigquery.sql.Ranking;
import dev.lopper.merge.run.Job;
import dev.lopper.operation.Stopping;
import dev.lopper.operation.Words;
import dev.lopper.operation.Work;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Leaves one row of each key, after saving all of its rows. Each statement removes rows and puts
 * the chosen ones back at once, so it is safe to stop between any two whose counts add up.
 */
public final class Deduplication {
  public static final Duration SAVED_FOR = Duration.ofDays(7);

  /** How many rows were removed, from how many keys, and where they are kept. */
  public record Removed(long rows, long keys, TableName savedIn) {
    public static Removed none(TableName target) {
      return new Removed(0, 0, target);
    }

    public String words() {
      return rows == 0
          ? "No key had more than one row."
          : "Removed %s; every row of those keys is kept in %s for %d days."
              .formatted(Words.count(rows, "duplicate row"), savedIn, SAVED_FOR.toDays());
    }
  }

  private final Work work;
  private final TableDefinition target;
  private final DuplicateSql sql;
  private final Ranking ranking;
  private final double fraction;
  private TableName saved;
  private Counts duplicates = new Counts(Map.of());
  private long removed;
  private boolean keptForGood;

  public Deduplication(Work work, TableDefinition target, Ranking ranking, double fraction) {
    this.work = work;
    this.target = target;
    this.sql = new DuplicateSql(target, work.table().settings().primaryKey());
    this.ranking = ranking;
    this.fraction = fraction;
    this.saved = target.name();
  }

  public Removed keepOne() {
    Attempts.untilComplete(work, "save", this::save);
    if (duplicates.total() == 0) {
      return Removed.none(target.name());
    }
    work.stage("Removing duplicate rows", fraction);
    Counts staying = Counts.query(work, "staying", () -> sql.countFirst(saved, ranking));
    List<Share> shares = Share.ofPart(duplicates.partitions());
    for (int i = 0; i < shares.size(); i++) {
      String step = "keep" + i;
      Share share = shares.get(i);
      long putBack = staying.in(share);
      long goal = removed + duplicates.in(share) - putBack;
      Attempts.untilComplete(work, step, attempt -> keep(step + attempt, share, putBack, goal));
    }
    if (keptForGood) {
      work.step("expire-saved", () -> work.catalog().expire(saved, work.now().plus(SAVED_FOR)));
    }
    return new Removed(removed, staying.total(), saved);
  }

  private Optional<String> save(String attempt) {
    work.stage("Looking for duplicate keys", fraction);
    duplicates = Counts.query(work, "duplicates" + attempt, () -> sql.count(ranking));
    if (duplicates.total() == 0) {
      return Optional.empty();
    }
    work.stage("Saving the rows of duplicate keys", fraction);
    work.requireFullAccess(target.columns());
    Protection protection = work.catalog().protection();
    String name = target.name().table() + "_duplicates_" + work.tag() + attempt.replace('-', '_');
    saved =
        work.step(
            "name-saved" + attempt,
            TableName.class,
            () -> protection.placeForSavedRows(target, name));
    work.step(
        "create-saved" + attempt,
        () ->
            protection.createStaging(
                target.name(), sql.savedRows(saved), work.now().plus(SAVED_FOR)));
    PartitionSet partitions = Share.covering(duplicates.partitions());
    long rows =
        work.execute("save" + attempt, "SAVE", () -> sql.save(saved, partitions, ranking)).rows();
    if (rows == duplicates.total()) {
      return Optional.empty();
    }
    work.step("drop-saved" + attempt, () -> work.catalog().drop(saved));
    return Optional.of(
        "BigQuery saved %s of the %s of duplicate keys, so Lopper removed none. Try again."
            .formatted(Words.number(rows), Words.count(duplicates.total(), "row")));
  }

  /** Sent again, the statement makes up for whatever it dropped before. */
  private Optional<String> keep(String step, Share share, long putBack, long goal) {
    long toDelete = goal - removed + putBack;
    JobFigures figures =
        work.execute(step, Job.MERGE, () -> sql.keepFirst(saved, share.partitions(), ranking));
    removed += figures.deleted() - figures.inserted();
    if (figures.inserted() == putBack && removed == goal) {
      return Optional.empty();
    }
    // Some keys may now have their only rows in the saved table.
    work.commit("rows-missing", Stopping.WHEN_HELD);
    work.step("keep-saved", () -> work.catalog().expire(saved, null));
    keptForGood = true;
    return Optional.of(
        "BigQuery deleted %s of the %s of duplicate keys, and put back %s of %s. Every row of those keys is kept in %s, which now does not expire. Retry to finish."
            .formatted(
                Words.number(figures.deleted()),
                Words.count(toDelete, "row"),
                Words.number(figures.inserted()),
                Words.number(putBack),
                saved));
  }
}
