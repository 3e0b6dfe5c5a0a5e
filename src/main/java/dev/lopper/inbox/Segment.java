package dev.lopper.inbox;

import dev.lopper.change.Change;
import dev.lopper.schema.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Many changes, in order and compressed: the unit in which the inbox stores them. */
public final class Segment {
  private final byte[] body;
  private final int changes;
  private final int rawBytes;

  private final long heapBytes;

  Segment(byte[] body, int changes, int rawBytes, long heapBytes) {
    this.heapBytes = heapBytes;
    this.body = body;
    this.changes = changes;
    this.rawBytes = rawBytes;
  }

  /** What a flush must know before it reads the changes themselves. */
  public record Contents(List<Column> sentColumns, boolean truncates) {}

  public static List<Segment> of(Iterable<Change> changes) {
    ChangeBatch batch = new ChangeBatch();
    changes.forEach(batch::add);
    List<Segment> segments = new ArrayList<>();
    batch.inGroups(segments::addAll);
    return segments;
  }

  /** Any number of changes as one value, for a column of their own. */
  public static byte[] encode(Iterable<Change> changes) {
    SegmentEncoder encoder = new SegmentEncoder();
    changes.forEach(encoder::add);
    return encoder.toSegment().body;
  }

  public static List<Change> decode(byte[] body) {
    List<Change> changes = new ArrayList<>();
    new SegmentDecoder(body).forEach(changes::add);
    return changes;
  }

  public int changes() {
    return changes;
  }

  /** The size before compression, which is what the inbox's limits count. */
  public int rawBytes() {
    return rawBytes;
  }

  /** A generous estimate of the memory that a flush needs for these changes. */
  long heapBytes() {
    return heapBytes;
  }

  public Contents contents() {
    return new SegmentDecoder(body).contents();
  }

  public void forEach(Consumer<Change> reader) {
    new SegmentDecoder(body).forEach(reader);
  }

  byte[] body() {
    return body;
  }
}
