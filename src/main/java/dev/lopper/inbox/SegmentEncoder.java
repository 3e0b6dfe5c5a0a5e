package dev.lopper.inbox;

import com.github.luben.zstd.Zstd;
import dev.lopper.change.Change;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Value;
import dev.lopper.support.StoredJson;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes one segment in the {@link SegmentFormat}. */
final class SegmentEncoder {
  private static final int FASTEST_COMPRESSION = 1;
  private static final long HEAP_PER_CHANGE = 500;
  private static final long HEAP_PER_SCALAR = 64;
  private static final long HEAP_PER_COLUMN = 12;

  private final List<Columns> shapes = new ArrayList<>();
  private final List<BitSet> sentByShape = new ArrayList<>();
  private final Bytes out;
  private int changes;
  private int listedColumns;
  private long overhead;
  private boolean truncates;

  SegmentEncoder() {
    this(0);
  }

  SegmentEncoder(int expectedBytes) {
    out = new Bytes(expectedBytes);
  }

  void add(Change change) {
    out.number(change.op().code());
    image(change.before(), false);
    image(change.after(), true);
    truncates |= change.op() == Op.TRUNCATE;
    changes++;
    overhead += HEAP_PER_CHANGE;
  }

  int changes() {
    return changes;
  }

  int listedColumns() {
    return listedColumns;
  }

  int bytes() {
    return out.size;
  }

  Segment toSegment() {
    List<Column> sent =
        IntStream.range(0, shapes.size())
            .boxed()
            .flatMap(i -> sentByShape.get(i).stream().mapToObj(shapes.get(i)::get))
            .distinct()
            .toList();
    SegmentFormat.Header header =
        new SegmentFormat.Header(
            shapes.stream().map(Columns::list).toList(), new Segment.Contents(sent, truncates));
    Bytes body = new Bytes(0);
    body.number(SegmentFormat.VERSION);
    body.text(StoredJson.write(header));
    body.append(Zstd.compress(out.toArray(), FASTEST_COMPRESSION));
    return new Segment(body.toArray(), changes, out.size, overhead + out.size * 3L / 2);
  }

  private void image(@Nullable Row row, boolean written) {
    if (row == null) {
      out.number(0);
      return;
    }
    int shape = shapes.lastIndexOf(row.columns());
    if (shape < 0) {
      shape = shapes.size();
      shapes.add(row.columns());
      listedColumns += row.columns().size();
      sentByShape.add(new BitSet());
    }
    out.number(shape + 1);
    for (int i = 0; i < row.columns().size(); i++) {
      value(row.get(i));
      if (written && row.get(i) != Value.UNSENT) {
        sentByShape.get(shape).set(i);
      }
    }
  }

  private void value(Value value) {
    overhead += HEAP_PER_COLUMN;
    if (value instanceof Value.Scalar scalar) {
      overhead += HEAP_PER_SCALAR;
      out.number(SegmentFormat.SCALAR);
      out.text(scalar.text());
    } else if (value instanceof Value.Items items) {
      out.number(SegmentFormat.ITEMS);
      out.number(items.items().size());
      items.items().forEach(this::value);
    } else {
      out.number(
          switch ((Value.Absent) value) {
            case NULL -> SegmentFormat.NULL;
            case UNSENT -> SegmentFormat.UNSENT;
            case WITHHELD -> SegmentFormat.WITHHELD;
          });
    }
  }

  /** A growing buffer, without the lock that the JDK's takes for every byte. */
  private static final class Bytes {
    private byte[] buffer;
    private int size;

    Bytes(int expected) {
      buffer = new byte[1024 + expected + expected / 8];
    }

    void number(int number) {
      reserve(5);
      int rest = number;
      while (rest >= 0x80) {
        buffer[size++] = (byte) (rest | 0x80);
        rest >>>= 7;
      }
      buffer[size++] = (byte) rest;
    }

    void text(String text) {
      byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);
      number(utf8.length);
      append(utf8);
    }

    void append(byte[] bytes) {
      reserve(bytes.length);
      System.arraycopy(bytes, 0, buffer, size, bytes.length);
      size += bytes.length;
    }

    private void reserve(int more) {
      if (size + more > buffer.length) {
        buffer = Arrays.copyOf(buffer, Math.max(size + more, 2 * buffer.length));
      }
    }

    byte[] toArray() {
      return Arrays.copyOf(buffer, size);
    }
  }
}
