package dev.lopper.operation.fill;

import dev.lopper.bigquery.sql.FillSql;
import dev.lopper.change.Change;
import dev.lopper.change.Row;
import dev.lopper.inbox.PendingSegments;
import dev.lopper.operation.Work;
import dev.lopper.operation.fill.RowTrails.Place;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.TableDefinition;
import dev.lopper.source.SourceRows;
import dev.lopper.table.TableSettings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.stereotype.Service;

/**
 * Gives pending changes of key the values that they left unsent. A merge takes those from the old
 * key's stored row, and after a newer copy that may be another row, or none. So call it before the
 * copy is written. What it does is right whether or not the copy then is.
 */
@Service
public class KeyChanges {
  private static final int MOST_AT_ONCE = 2_000;

  private final SourceRows source;
  private final PendingSegments segments;
  private final Arrivals arrivals;

  KeyChanges(SourceRows source, PendingSegments segments, Arrivals arrivals) {
    this.source = source;
    this.segments = segments;
    this.arrivals = arrivals;
  }

  /** For the segments after one and up to another, from which on no change was missed. */
  public void complete(Work work, long after, long through) {
    new Range(work, "moves", after, through, true).complete();
  }

  /** For those before a gap, in which any row of the source may have taken another key. */
  public void completeBeforeGap(Work work, long through) {
    new Range(work, "stale_moves", 0, through, false).complete();
  }

  private final class Range {
    private final Work work;
    private final long tableId;
    private final String name;
    private final long after;
    private final long through;
    private final boolean asksSource;
    private final TableSettings settings;
    private final Keys keys;
    private final Columns columns;

    Range(Work work, String name, long after, long through, boolean asksSource) {
      TableDefinition target = work.target().definition();
      this.work = work;
      this.tableId = work.table().id();
      this.name = name;
      this.after = after;
      this.through = through;
      this.asksSource = asksSource;
      this.settings = work.table().settings();
      this.keys = new Keys(target, settings.primaryKey());
      this.columns = settings.writtenColumns(target);
    }

    void complete() {
      work.stage("Completing the pending changes of key", Filling.BEGINS_AT);
      for (int round = 0; anyLeft(round); round++) {
        String step = name + round;
        work.prepared(step, () -> prepare(step));
      }
    }

    private boolean anyLeft(int round) {
      return work.step(name + "-left" + round, Boolean.class, () -> !incomplete().isEmpty());
    }

    /** The first of them, each with the key that it leaves. */
    private Map<Place, Row> incomplete() {
      Map<Place, Row> moves = new LinkedHashMap<>();
      for (long number : segments.numbers(tableId, after, through)) {
        List<Change> changes = segments.read(tableId, number);
        for (int i = 0; i < changes.size(); i++) {
          Change change = changes.get(i);
          Place place = new Place(number, i);
          keys.formerImage(change)
              .filter(former -> lacksValues(change.subject()))
              .ifPresent(former -> moves.put(place, former));
          if (moves.size() == MOST_AT_ONCE) {
            return moves;
          }
        }
      }
      return moves;
    }

    private boolean lacksValues(Row row) {
      return keys.image(row).isPresent()
          && columns.list().stream().anyMatch(column -> !row.get(column.name()).known());
    }

    private Runnable prepare(String step) {
      Map<Place, Row> moves = incomplete();
      RowTrails trails = new RowTrails(keys, columns, moves);
      follow(trails, after, through);
      if (asksSource) {
        askSource(trails);
      }
      if (trails.needsTarget()) {
        askTarget(step, trails);
      }
      return () ->
          moves.keySet().stream().map(Place::segment).distinct().forEach(n -> rewrite(n, trails));
    }

    private void follow(RowTrails trails, long from, long to) {
      for (long number : segments.numbers(tableId, from, to)) {
        List<Change> changes = segments.read(tableId, number);
        for (int i = 0; i < changes.size(); i++) {
          trails.follow(new Place(number, i), changes.get(i));
        }
      }
    }

    // A row that takes yet another key while it is being read is read again under that one.
    private void askSource(RowTrails trails) {
      long followed = through;
      for (List<Row> asked = trails.askSource(); !asked.isEmpty(); asked = trails.askSource()) {
        List<Row> rows = new ArrayList<>();
        try (SourceRows.Reading reading = source.read(work.table(), asked)) {
          reading.forEachRemaining(found -> rows.add(found.row()));
        }
        long arrived = arrivals.awaitWithinStep(work);
        follow(trails, followed, arrived);
        followed = arrived;
        trails.sourceHas(rows);
      }
    }

    private void askTarget(String step, RowTrails trails) {
      keys.load(work, step, trails.formerKeys());
      List<Column> read =
          Stream.concat(
                  columns.list().stream().filter(settings::inKey), trails.neededColumns().stream())
              .toList();
      String sql = new FillSql(keys.joined(work, step), settings.deletes()).readMatches(read);
      trails.targetHas(work.query(step + "-read", "LOOKUP", sql, Columns.of(read)));
    }

    private void rewrite(long number, RowTrails trails) {
      List<Change> changes = new ArrayList<>();
      for (Change change : segments.read(tableId, number)) {
        changes.add(trails.completed(new Place(number, changes.size()), change));
      }
      segments.replace(tableId, number, changes);
    }
  }
}
