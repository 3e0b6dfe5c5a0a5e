package dev.lopper.operation.fill;

import dev.lopper.bigquery.sql.SideTable;
import dev.lopper.change.Key;
import dev.lopper.change.Row;
import dev.lopper.operation.Interruption;
import dev.lopper.operation.Obstacles;
import dev.lopper.operation.OperationKind;
import dev.lopper.operation.Words;
import dev.lopper.operation.Work;
import dev.lopper.schema.BadValue;
import dev.lopper.schema.Column;
import dev.lopper.schema.TableDefinition;
import dev.lopper.source.SourceRows;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Service;

/** Reads a source's rows into a side table, in chunks that a later turn need not read again. */
@Service
public class SourceCopy {
  /**
   * A chunk is at least this share of all before it. At the usual size of the first, a thousand
   * chunks hold 400 billion rows, and a table may take 1,500 loads a day.
   */
  private static final int GROWTH_DIVISOR = 100;

  private static final Duration BRIEFLY = Duration.ofMinutes(10);

  /** A side table, and what it was loaded with. */
  public record Copy(SideTable side, Loaded loaded) {}

  /** The part of the progress bar that reading takes, and the rows that are expected. */
  public record Pace(double from, double to, long expectedRows) {
    double at(long rows) {
      return from + (to - from) * rows / Math.max(1, Math.max(expectedRows, rows));
    }

    String words(long rows) {
      return rows >= expectedRows
          ? "Reading the source: " + Words.count(rows, "row") + " so far"
          : "Reading the source: %s of about %s"
              .formatted(Words.number(rows), Words.count(expectedRows, "row"));
    }
  }

  record Layout(List<Column> columns) {}

  /** A chunk's end is recorded before its job is sent, so that one job ID means one key range. */
  record Bound(@Nullable String cursor) {}

  private final SourceRows source;
  private final UnfitRows unfit;
  private final Arrivals arrivals;
  private final KeyChanges keyChanges;
  private final long chunkRows;
  private final Obstacles obstacles;

  SourceCopy(
      SourceRows source,
      UnfitRows unfit,
      Arrivals arrivals,
      KeyChanges keyChanges,
      @Value("${lopper.backfill-chunk-rows:500000}") long chunkRows,
      Obstacles obstacles) {
    if (chunkRows < 1) {
      throw new IllegalArgumentException("LOPPER_BACKFILL_CHUNK_ROWS must be at least 1.");
    }
    this.source = source;
    this.unfit = unfit;
    this.arrivals = arrivals;
    this.keyChanges = keyChanges;
    this.chunkRows = chunkRows;
    this.obstacles = obstacles;
  }

  /** Waits until every change that a read might miss is captured, and inserts come as upserts. */
  public void awaitCapture(Work work) {
    work.step("capture", () -> beginCopy(work, Instant.MAX));
  }

  /** The same for a copy that the table can do without, and that mends no gap in capture. */
  public void awaitCaptureBriefly(Work work) {
    Instant since = work.step("waiting-since", Instant.class, work::now);
    work.step(
        "capture",
        () -> {
          obstacles.interrupt(work.table(), OperationKind.REPAIR);
          beginCopy(work, since.plus(BRIEFLY));
        });
  }

  private void beginCopy(Work work, Instant deadline) {
    Optional<String> awaited = source.beginCopy(work.table(), work.tag());
    if (awaited.isPresent()) {
      throw work.now().isBefore(deadline)
          ? Interruption.waiting(awaited.get())
          : Interruption.failure("It gave way to waiting changes. " + awaited.get());
    }
  }

  /** Every row, for writing to the target, which gets the source's new columns. */
  public Copy all(Work work, Pace pace) {
    SideTable side = side(work, SideTable.Content.ROWS, sent -> SideTables.admit(work, sent));
    return released(work, chunks(work, side, null, pace));
  }

  /** The rows of some partitions, or with null of all, for comparing: the target is not altered. */
  public Copy some(Work work, SourceRows.@Nullable Within within, Pace pace) {
    return chunks(work, side(work, SideTable.Content.ROWS, asItIs(work)), within, pace);
  }

  /**
   * The rows of some keys, and a mark for each that has none. A row that does not fit has neither.
   * The pending changes can then be merged over them. The source is not asked for the {@code
   * lacking} keys.
   */
  public Copy keys(Work work, List<Row> keys, List<Row> lacking) {
    SideTable side = side(work, SideTable.Content.ROWS_OR_ABSENCE, asItIs(work));
    Loaded loaded = work.step("load", Loaded.class, () -> loadKeys(work, side, keys, lacking));
    Copy copy = released(work, complete(work, side, loaded));
    keyChanges.complete(work, 0, arrivals.awaitBriefly(work));
    return copy;
  }

  private static UnaryOperator<List<Column>> asItIs(Work work) {
    return sent -> SideTables.shared(work.table().settings(), work.target().definition(), sent);
  }

  private SideTable side(Work work, SideTable.Content content, UnaryOperator<List<Column>> choose) {
    Layout layout =
        work.step(
            "layout",
            Layout.class,
            () -> {
              try (SourceRows.Reading none = source.read(work.table(), List.of())) {
                return new Layout(choose.apply(none.columns().list()));
              }
            });
    if (!work.target().definition().columns().containsAll(layout.columns())) {
      throw Interruption.startOver("A column of the target was altered.");
    }
    SideTable side = SideTables.layout(work, layout.columns(), content);
    work.step("create-side", () -> SideTables.create(work, side));
    requireSide(work);
    return side;
  }

  private Copy chunks(Work work, SideTable side, SourceRows.@Nullable Within within, Pace pace) {
    TableDefinition target = work.target().definition();
    Loaded loaded = Loaded.NOTHING;
    String cursor = null;
    for (int chunk = 1; chunk == 1 || cursor != null; chunk++) {
      long before = loaded.rows();
      long size = Math.max(chunkRows, before / GROWTH_DIVISOR);
      String after = cursor;
      work.stage(pace.words(before), pace.at(before));
      Supplier<Bound> end = () -> new Bound(source.chunkEnd(work.table(), after, size, within));
      String through = work.step("bound" + chunk, Bound.class, end).cursor();
      String step = "load" + chunk;
      SideLoad load =
          new SideLoad(work, target, side, unfit)
              .reporting(read -> work.report(pace.words(before + read), pace.at(before + read)));
      Supplier<SourceRows.Reading> rows = () -> source.read(work.table(), after, through, within);
      loaded = loaded.plus(work.step(step, Loaded.class, () -> send(work, step, side, load, rows)));
      cursor = through;
    }
    return complete(work, side, loaded);
  }

  private Loaded loadKeys(Work work, SideTable side, List<Row> keys, List<Row> lacking) {
    List<String> key = work.table().settings().primaryKey();
    Map<Key, Row> unseen = new LinkedHashMap<>();
    Stream.concat(keys.stream(), lacking.stream())
        .forEach(row -> unseen.put(Key.of(row, key), row));
    SideLoad load =
        new SideLoad(work, work.target().definition(), side, unfit)
            .noting(row -> unseen.remove(Key.of(row, key)))
            .followedBy(() -> unseen.values().stream().map(side::absence).iterator());
    return send(work, "load", side, load, () -> readKeys(work, keys));
  }

  private SourceRows.Reading readKeys(Work work, List<Row> keys) {
    try {
      return source.read(work.table(), keys);
    } catch (BadValue stray) {
      throw Interruption.startOver("The type of the source's key was altered.");
    }
  }

  private static Loaded send(
      Work work, String step, SideTable side, SideLoad load, Supplier<SourceRows.Reading> open) {
    requireSide(work);
    List<SourceRows.Reading> opened = new ArrayList<>();
    Supplier<Iterator<SourceRows.Found>> rows =
        () -> {
          SourceRows.Reading reading = open.get();
          opened.add(reading);
          // Its rows would be loaded with NULL there, and written over the target's values.
          if (!reading.columns().lacking(side.source().list()).isEmpty()) {
            throw Interruption.startOver("A column of the source was dropped or renamed.");
          }
          return reading;
        };
    try {
      return load.send(step, rows);
    } catch (BadLoad bad) {
      throw bad.bigQuerysFault()
          ? Interruption.startOver(bad.words())
          : Interruption.failure(bad.words());
    } finally {
      opened.forEach(SourceRows.Reading::close);
    }
  }

  // A short side table would have its missing keys deleted from the target.
  private static Copy complete(Work work, SideTable side, Loaded loaded) {
    work.step(
        "complete",
        () -> {
          if (requireSide(work) != loaded.rows()) {
            throw Interruption.startOver("The side table did not hold the rows that were loaded.");
          }
        });
    return new Copy(side, loaded);
  }

  private Copy released(Work work, Copy copy) {
    work.step("release", () -> source.endCopy(work.table()));
    return copy;
  }

  private static long requireSide(Work work) {
    return SideTables.rows(work)
        .orElseThrow(() -> Interruption.startOver("The side table had expired or been dropped."));
  }
}
