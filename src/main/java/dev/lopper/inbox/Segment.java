package dev.lopper.inbox;

import dev.lopper.change.Change;
import dev.lopper.schema.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Many changes, in order and compressed: the unit in which the inbox stores them.
 *
 * @param rawBytes the size before compression, which is what the inbox's limits count
 * @param heapBytes a generous estimate of the memory that a flush needs for these changes
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record Segment(byte[] body, int changes, int rawBytes, long heapBytes) {
  /** What a flush must know before it reads the changes themselves. */
  public record Contents(List<Column> sentColumns, boolean truncates) {}

  public static List<Segment> of(Iterable<Change> changes) {
    ChangeBatch batch = new ChangeBatch();
    changes.forEach(batch::add);
    return batch.segments();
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

  public Contents contents() {
    return new SegmentDecoder(body).contents();
  }

  public void forEach(Consumer<Change> reader) {
    new SegmentDecoder(body).forEach(reader);
  }
}
