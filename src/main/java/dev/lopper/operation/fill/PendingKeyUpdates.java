package dev.lopper.operation.fill;

import dev.lopper.bigquery.sql.FillSql;
import dev.lopper.change.Change;
import dev.lopper.change.Row;
import dev.lopper.inbox.PendingSegments;
import dev.lopper.inbox.PendingSegments.Position;
import dev.lopper.operation.OperationContext;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.TableDefinition;
import dev.lopper.source.Connectors;
import dev.lopper.source.SourceRows;
import dev.lopper.table.TableSettings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.stereotype.Service;

/**
 * Gives pending primary-key updates the values that they left unsent. A merge takes those from the
 * old key's stored row, and after a newer copy that may be another row, or none. So call it before
 * the copy is written. What it does is right whether or not the copy then is.
 */
@Service
public class PendingKeyUpdates {
  private static final int MAX_AT_ONCE = 2_000;

  private final Connectors connectors;
  private final PendingSegments segments;
  private final SourceCatchUp sourceCatchUp;

  PendingKeyUpdates(Connectors connectors, PendingSegments segments, SourceCatchUp sourceCatchUp) {
    this.connectors = connectors;
    this.segments = segments;
    this.sourceCatchUp = sourceCatchUp;
  }

  /** For the segments after one and up to another, from which on no change was missed. */
  public void complete(OperationContext operationContext, long after, long through) {
    new Range(operationContext, "moves", after, through, true).complete();
  }

  /** For those before a gap, in which any row of the source may have taken another key. */
  public void completeBeforeGap(OperationContext operationContext, long through) {
    new Range(operationContext, "stale_moves", 0, through, false).complete();
  }

  private final class Range {
    private final OperationContext operationContext;
    private final long tableId;
    private final String name;
    private final long after;
    private final long through;
    private final boolean asksSource;
    private final TableSettings settings;
    private final TargetKeyConverter keys;
    private final Columns columns;

    Range(
        OperationContext operationContext,
        String name,
        long after,
        long through,
        boolean asksSource) {
      TableDefinition target = operationContext.target().definition();
      this.operationContext = operationContext;
      this.tableId = operationContext.table().id();
      this.name = name;
      this.after = after;
      this.through = through;
      this.asksSource = asksSource;
      this.settings = operationContext.table().settings();
      this.keys = new TargetKeyConverter(target, settings.primaryKey());
      this.columns = settings.writtenColumns(target);
    }

    void complete() {
      operationContext.stage("Completing the pending primary-key updates", TargetWriter.BEGINS_AT);
      for (int round = 0; anyLeft(round); round++) {
        String step = name + round;
        operationContext.prepared(step, () -> prepare(step));
      }
    }

    private boolean anyLeft(int round) {
      return operationContext.step(
          name + "-left" + round, Boolean.class, () -> !incomplete().isEmpty());
    }

    /** The first of them, each with the key that it leaves. */
    private Map<Position, Row> incomplete() {
      Map<Position, Row> moves = new LinkedHashMap<>();
      segments
          .changes(tableId, after, through)
          .takeWhile(pending -> moves.size() < MAX_AT_ONCE)
          .forEachOrdered(
              pending ->
                  keys.formerImage(pending.change())
                      .filter(former -> lacksValues(pending.change().subject()))
                      .ifPresent(former -> moves.put(pending.position(), former)));
      return moves;
    }

    private boolean lacksValues(Row row) {
      return keys.image(row).isPresent()
          && columns.list().stream().anyMatch(column -> !row.get(column.name()).known());
    }

    private Runnable prepare(String step) {
      Map<Position, Row> moves = incomplete();
      KeyUpdateHistory history = new KeyUpdateHistory(keys, columns, moves);
      follow(history, after, through);
      if (asksSource) {
        askSource(history);
      }
      if (history.needsTarget()) {
        askTarget(step, history);
      }
      return () ->
          moves.keySet().stream()
              .map(Position::segment)
              .distinct()
              .forEach(n -> rewrite(n, history));
    }

    private void follow(KeyUpdateHistory history, long from, long to) {
      segments
          .changes(tableId, from, to)
          .forEachOrdered(each -> history.follow(each.position(), each.change()));
    }

    // A row that takes yet another key while it is being read is read again under that one.
    private void askSource(KeyUpdateHistory history) {
      long followed = through;
      for (List<Row> asked = history.askSource(); !asked.isEmpty(); asked = history.askSource()) {
        List<Row> rows = new ArrayList<>();
        try (SourceRows.Reading reading = connectors.rows(operationContext.table()).read(asked)) {
          reading.forEachRemaining(found -> rows.add(found.row()));
        }
        long arrived = sourceCatchUp.awaitWithinStep(operationContext);
        follow(history, followed, arrived);
        followed = arrived;
        history.sourceHas(rows);
      }
    }

    private void askTarget(String step, KeyUpdateHistory history) {
      keys.load(operationContext, step, history.formerKeys());
      List<Column> read =
          Stream.concat(
                  columns.list().stream().filter(settings::inKey), history.neededColumns().stream())
              .toList();
      String sql =
          new FillSql(keys.joined(operationContext, step), settings.deletes()).readMatches(read);
      history.targetHas(operationContext.query(step + "-read", "LOOKUP", sql, Columns.of(read)));
    }

    private void rewrite(long number, KeyUpdateHistory history) {
      List<Change> changes = new ArrayList<>();
      for (Change change : segments.read(tableId, number)) {
        changes.add(history.completed(new Position(number, changes.size()), change));
      }
      segments.replace(tableId, number, changes);
    }
  }
}
