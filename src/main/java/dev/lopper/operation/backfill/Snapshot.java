package dev.lopper.operation.backfill;

import dev.lopper.bigquery.sql.SideTable;
import dev.lopper.change.Row;
import dev.lopper.inbox.Inbox;
import dev.lopper.operation.Interruption;
import dev.lopper.operation.OperationKind;
import dev.lopper.operation.Procedure;
import dev.lopper.operation.Stopping;
import dev.lopper.operation.Words;
import dev.lopper.operation.Work;
import dev.lopper.operation.fill.Filling;
import dev.lopper.operation.fill.Loaded;
import dev.lopper.operation.fill.SideLoad;
import dev.lopper.operation.fill.SideTables;
import dev.lopper.operation.fill.UnfitRows;
import dev.lopper.operation.fill.Written;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.source.SourceRows.Found;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.SuspensionCause;
import dev.lopper.table.Suspensions;
import dev.lopper.table.Targets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.springframework.stereotype.Component;

/**
 * Gathers a topic's snapshot in a side table as it arrives, and then writes each key's last row. It
 * deletes nothing, since a topic cannot say that it has sent every row.
 */
@Component
class Snapshot implements Procedure<Snapshot.Request> {
  private static final Duration SILENCE = Duration.ofSeconds(15);
  private static final long FIRST_CHUNK_BYTES = 256L << 20;
  private static final long CHUNK_GROWTH_BYTES = 4L << 20;
  private static final String TAKE_ANOTHER = "Cancel it, and have Debezium take a new snapshot.";

  record Request() {}

  /** The stored segments that one load takes; a {@code lastId} of 0 means none. */
  record Chunk(long lastId, boolean last, Instant newestAt) {}

  record Layout(List<Column> columns) {}

  private final SnapshotQueue segments;
  private final UnfitRows unfit;
  private final Inbox inbox;
  private final Suspensions suspensions;
  private final Targets targets;

  Snapshot(
      SnapshotQueue segments,
      UnfitRows unfit,
      Inbox inbox,
      Suspensions suspensions,
      Targets targets) {
    this.segments = segments;
    this.unfit = unfit;
    this.inbox = inbox;
    this.suspensions = suspensions;
    this.targets = targets;
  }

  @Override
  public OperationKind kind() {
    return OperationKind.SNAPSHOT;
  }

  @Override
  public Class<Request> requestType() {
    return Request.class;
  }

  @Override
  public Done run(Work work, Request request) {
    // The topic will not send these rows again, so only a failure is a reason to give them up.
    work.commit("begun", Stopping.WHEN_HELD);
    Loaded loaded = Loaded.NOTHING;
    List<Column> columns = List.of();
    Chunk chunk = new Chunk(0, false, Instant.EPOCH);
    for (int number = 1; !chunk.last(); number++) {
      chunk = nextChunk(work, number, chunk, loaded);
      if (chunk.lastId() > 0) {
        columns = widen(work, number, chunk, columns);
        loaded = loaded.plus(load(work, number, chunk, side(work, columns)));
      }
    }
    Written written = Written.NOTHING;
    if (!columns.isEmpty()) {
      long rows = loaded.rows();
      work.step("complete", () -> requireRows(work, rows));
      written = new Filling(work, side(work, columns), loaded).merge();
      work.step("look", () -> targets.look(work.table()));
    }
    String summary =
        "Took %s from the topic: %s.".formatted(Words.count(loaded.rows(), "row"), written.words());
    return new Done(summary + unfit.words(work.id()), null, () -> finish(work));
  }

  private Chunk nextChunk(Work work, int number, Chunk previous, Loaded loaded) {
    return work.step(
        "chunk" + number,
        Chunk.class,
        () -> {
          SnapshotQueue.Waiting waiting = segments.waiting(work.table().id());
          Instant newest = Objects.requireNonNullElse(waiting.newestAt(), previous.newestAt());
          boolean last = waiting.ended() || work.now().isAfter(newest.plus(SILENCE));
          // The source stops at the inbox's capacity, so a chunk must be full well before that.
          long full =
              Math.min(inbox.capacity() / 2, FIRST_CHUNK_BYTES + number * CHUNK_GROWTH_BYTES);
          if (!last && waiting.bytes() < full) {
            throw Interruption.waiting(
                "Receiving the snapshot: %s so far"
                    .formatted(Words.count(loaded.rows() + waiting.rows(), "row")));
          }
          return new Chunk(waiting.lastId(), last, newest);
        });
  }

  /** The side table's columns, with any that this chunk is the first to have. */
  private List<Column> widen(Work work, int number, Chunk chunk, List<Column> known) {
    work.stage("Loading the snapshot", 0);
    return work.step(
            "layout" + number,
            Layout.class,
            () -> {
              List<Column> sent = segments.sentColumns(work.table().id(), chunk.lastId());
              List<Column> columns = new ArrayList<>(known);
              columns.addAll(Columns.of(known).lacking(SideTables.admit(work, sent)));
              SideTable side = side(work, columns);
              if (known.isEmpty()) {
                SideTables.create(work, side);
              }
              requireRows(work, 0);
              work.catalog().addColumns(side.definition().name(), side.definition().columns());
              return new Layout(columns);
            })
        .columns();
  }

  private Loaded load(Work work, int number, Chunk chunk, SideTable side) {
    long tableId = work.table().id();
    String step = "load" + number;
    Loaded loaded =
        work.step(
            step,
            Loaded.class,
            () ->
                new SideLoad(work, work.target().definition(), side, unfit)
                    .numberedFrom((long) number << Integer.SIZE)
                    .advising(
                        "This snapshot keeps its columns as they were, even if you mend them. "
                            + TAKE_ANOTHER)
                    .reporting(
                        read -> work.report("Loading the snapshot: " + Words.count(read, "row"), 0))
                    .send(step, () -> rows(segments.idsThrough(tableId, chunk.lastId()))));
    work.atomically("forget" + number, () -> segments.removeThrough(tableId, chunk.lastId()));
    work.cannotStartOver(TAKE_ANOTHER);
    return loaded;
  }

  /** One segment is in memory at a time. */
  private Iterator<Found> rows(List<Long> ids) {
    Iterator<Long> remaining = ids.iterator();
    return new Iterator<>() {
      private Iterator<Row> segment = Collections.emptyIterator();

      @Override
      public boolean hasNext() {
        while (!segment.hasNext() && remaining.hasNext()) {
          segment = segments.rows(remaining.next()).iterator();
        }
        return segment.hasNext();
      }

      @Override
      public Found next() {
        return new Found(segment.next(), null);
      }
    };
  }

  private static SideTable side(Work work, List<Column> columns) {
    return SideTables.layout(work, columns, SideTable.Content.VERSIONS);
  }

  private static void requireRows(Work work, long rows) {
    Optional<Long> stored = SideTables.rows(work);
    if (stored.isEmpty() || stored.get() < rows) {
      throw Interruption.failure("Its side table has lost rows. " + TAKE_ANOTHER);
    }
  }

  private void finish(Work work) {
    long tableId = work.table().id();
    unfit.quarantine(work.id(), tableId);
    inbox.hurry(tableId);
    if (segments.waitingBytes(tableId) > 0) {
      segments.askForOperation(work.table());
    }
  }

  @Override
  public void cancelled(ReplicatedTable table, Request request, Stopping reached) {
    segments.removeThrough(table.id(), Long.MAX_VALUE);
    suspensions.suspend(
        table.id(),
        SuspensionCause.NEEDS_BACKFILL,
        "The topic's snapshot was cancelled, so the target lacks rows. Have Debezium take another,"
            + " and then dismiss this.");
  }
}
