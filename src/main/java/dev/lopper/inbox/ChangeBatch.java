package dev.lopper.inbox;

import dev.lopper.change.Change;
import dev.lopper.schema.Adjustments;
import dev.lopper.schema.Column;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a source has read for one table, for {@link ChangeSink#append}. Changes are encoded as they
 * are added, into segments small enough that a flush can choose how many to take.
 */
public final class ChangeBatch {
  private static final int FULL_BYTES = 2 << 20;

  /** Ordinary rows then need no buffer so large that the collector must treat it specially. */
  private static final int FULL_CHANGES = 2_000;

  /** The header lists all columns again for each change that brings a new one. */
  private static final int FULL_COLUMNS = 10_000;

  /** A message that is not a change. {@code origin} says where the source keeps it. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  public record Unreadable(String origin, byte[] message, String reason) {}

  final List<Unreadable> unreadable = new ArrayList<>();
  final List<Column> addedColumns = new ArrayList<>();
  Adjustments adjustments = Adjustments.NONE;
  @Nullable Instant sourceTime;

  private final @Nullable Spool spool;
  private final List<Segment> inMemory = new ArrayList<>();
  private int spooled;
  private long changes;
  private SegmentEncoder encoder = new SegmentEncoder();
  private @Nullable ForkJoinTask<Segment> compressing;

  public ChangeBatch() {
    this(null);
  }

  /** Keeps its segments in an empty spool, since they may be too many to hold in memory. */
  public ChangeBatch(@Nullable Spool spool) {
    this.spool = spool;
  }

  public void add(Change change) {
    changes++;
    encoder.add(change);
    if (encoder.bytes() >= FULL_BYTES || encoder.listedColumns() >= FULL_COLUMNS) {
      finish();
    } else if (encoder.changes() >= FULL_CHANGES) {
      // Another processor compresses this one while the next is filled.
      keepCompressed();
      compressing = ForkJoinPool.commonPool().submit(encoder::toSegment);
      encoder = new SegmentEncoder(encoder.bytes());
    }
  }

  /** Counts values of these changes that were given the nearest form that BigQuery holds. */
  public void adjusted(Adjustments more) {
    adjustments = adjustments.plus(more);
  }

  public void quarantine(Unreadable message) {
    unreadable.add(message);
  }

  /** Columns that the target lacks, whose types were inferred from these changes. */
  public void addColumns(List<Column> columns) {
    addedColumns.addAll(columns);
  }

  /** Notes when the source committed a part of this batch. The earliest time is kept. */
  public void committedAt(Instant time) {
    if (sourceTime == null || time.isBefore(sourceTime)) {
      sourceTime = time;
    }
  }

  public long changes() {
    return changes;
  }

  /**
   * Compresses what is left. Call it before the transaction, which then holds its locks briefly.
   */
  public void finish() {
    keepCompressed();
    if (encoder.changes() > 0) {
      keep(encoder.toSegment());
      encoder = new SegmentEncoder();
    }
  }

  private void keepCompressed() {
    if (compressing != null) {
      keep(compressing.join());
      compressing = null;
    }
  }

  private void keep(Segment segment) {
    if (spool == null) {
      inMemory.add(segment);
      return;
    }
    try {
      DataOutputStream out = new DataOutputStream(spool);
      out.writeInt(segment.changes());
      out.writeInt(segment.rawBytes());
      out.writeLong(segment.heapBytes());
      out.writeInt(segment.body().length);
      out.write(segment.body());
      spooled++;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** All of them, in memory. */
  public List<Segment> segments() {
    List<Segment> all = new ArrayList<>();
    inGroups(all::addAll);
    return all;
  }

  /** Passes the segments on in order, as many at once as take little memory. */
  void inGroups(Consumer<List<Segment>> reader) {
    finish();
    if (spool == null) {
      reader.accept(inMemory);
      return;
    }
    try {
      DataInputStream in = new DataInputStream(new BufferedInputStream(spool.read()));
      List<Segment> group = new ArrayList<>();
      long bytes = 0;
      for (int i = 0; i < spooled; i++) {
        int count = in.readInt();
        int rawBytes = in.readInt();
        long heapBytes = in.readLong();
        byte[] body = new byte[in.readInt()];
        in.readFully(body);
        group.add(new Segment(body, count, rawBytes, heapBytes));
        bytes += body.length;
        if (bytes >= FULL_BYTES || i == spooled - 1) {
          reader.accept(group);
          group = new ArrayList<>();
          bytes = 0;
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
