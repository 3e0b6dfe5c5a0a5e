package dev.lopper.operation.fill;

import dev.lopper.bigquery.sql.Ranking;
import dev.lopper.bigquery.sql.SideJoin;
import dev.lopper.bigquery.sql.SideTable;
import dev.lopper.bigquery.sql.SurplusSql;
import dev.lopper.change.Row;
import dev.lopper.operation.Stopping;
import dev.lopper.operation.Words;
import dev.lopper.operation.Work;
import dev.lopper.schema.TableDefinition;
import dev.lopper.table.TableSettings;
import dev.lopper.table.TargetOnlyRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The rows that a filled target has beyond its source's: those of other keys, and duplicates. */
public final class Surplus {
  /**
   * What became of them.
   *
   * @param kept how many rows stay whose keys the source lacks
   * @param unique whether each key is known to have one row
   */
  public record Settled(Written written, long kept, boolean unique) {
    public String words() {
      return kept == 0
          ? written.words() + "."
          : "%s. Kept %s that only the target has."
              .formatted(written.words(), Words.count(kept, "row"));
    }
  }

  private final Work work;
  private final TableDefinition target;
  private final SideJoin join;
  private final List<Row> unfitKeys;
  private Written written;
  private long rows;

  /** The source has {@code unfitKeys} too, though the side table lacks their rows. */
  public Surplus(Work work, SideTable side, List<Row> unfitKeys, Filling.Whole filled) {
    this.work = work;
    this.target = work.target().definition();
    this.join = new SideJoin(target, work.table().settings().primaryKey(), side);
    this.unfitKeys = unfitKeys;
    this.written = filled.written();
    this.rows = filled.surplus();
  }

  /** Rows with {@code sparedKeys} are never removed, since a pending delete will remove them. */
  public Settled settle(TargetOnlyRows choice, Iterable<Row> sparedKeys) {
    // Every loaded key has a row, so a target with no more rows than that has nothing else.
    if (rows <= 0) {
      return new Settled(written, 0, true);
    }
    work.stage("Looking for rows that the source lacks", 0.95);
    SurplusSql sql = sql(sparedKeys);
    long kept = 0;
    if (choice == TargetOnlyRows.KEEP) {
      kept = Counts.query(work, "kept", sql::count).total();
    } else {
      Attempts.untilComplete(work, "remove", attempt -> remove(sql, attempt));
    }
    // The source cannot say which row is right for a key that it lacks, or whose row does not fit.
    boolean undecided = kept > 0 || !unfitKeys.isEmpty();
    if (rows > kept) {
      Ranking ranking = new Ranking(null, join, undecided);
      written =
          written.plusDeleted(new Deduplication(work, target, ranking, 0.97).keepOne().rows());
    }
    return new Settled(written, kept, !undecided);
  }

  private SurplusSql sql(Iterable<Row> sparedKeys) {
    TableSettings settings = work.table().settings();
    List<SideJoin> atSource = new ArrayList<>(List.of(join));
    Keys keys = new Keys(target, settings.primaryKey());
    if (!unfitKeys.isEmpty()) {
      work.step("keys-left-out", () -> keys.load(work, "keys", unfitKeys));
      atSource.add(keys.joined(work, "keys"));
    }
    if (work.step("any-spared", Boolean.class, () -> sparedKeys.iterator().hasNext())) {
      work.step("keys-spared", () -> keys.load(work, "spared", sparedKeys));
      atSource.add(keys.joined(work, "spared"));
    }
    return new SurplusSql(atSource, settings.deletes());
  }

  private Optional<String> remove(SurplusSql sql, String attempt) {
    Counts absent = Counts.query(work, "surplus" + attempt, sql::count);
    List<Share> shares = Share.ofPart(absent.partitions());
    work.commit("writing", Stopping.WHEN_HELD);
    work.stage("Removing the rows that the source no longer has", 0.95);
    long removed = 0;
    for (int i = 0; i < shares.size(); i++) {
      Share share = shares.get(i);
      var figures =
          work.execute("remove" + i + attempt, "SWEEP", () -> sql.remove(share.partitions()));
      removed += figures.rows();
      rows -= figures.deleted();
    }
    written = written.plusDeleted(removed);
    return removed == absent.total()
        ? Optional.empty()
        : Optional.of(
            "BigQuery removed %s of the %s that the source no longer has. Lopper has kept the pending changes. Retry to remove the rest."
                .formatted(Words.number(removed), Words.count(absent.total(), "row")));
  }
}
