package dev.lopper.inbox;

import com.github.luben.zstd.Zstd;
import com.google.protobuf.CodedOutputStream;
import dev.lopper.change.Change;
import dev.lopper.change.HistoryOp;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Value;
import dev.lopper.support.StoredJson;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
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
  private final ByteArrayOutputStream raw;
  private final CodedOutputStream out;
  private int changes;
  private int listedColumns;
  private long overhead;
  private boolean truncates;
  private long lastMicros;

  SegmentEncoder() {
    this(0);
  }

  SegmentEncoder(int expectedBytes) {
    raw = new ByteArrayOutputStream(1024 + expectedBytes + expectedBytes / 8);
    out = CodedOutputStream.newInstance(raw);
  }

  void add(Change change) {
    try {
      out.writeUInt32NoTag(change.op().code());
      image(change.before(), false);
      image(change.after(), true);
      time(change.committedAt());
      HistoryOp sentAs = change.sentAs();
      out.writeUInt32NoTag(sentAs == null ? 0 : SegmentFormat.SENT_AS.indexOf(sentAs) + 1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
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
    return out.getTotalBytesWritten();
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
    try {
      out.flush();
      ByteArrayOutputStream body = new ByteArrayOutputStream();
      CodedOutputStream start = CodedOutputStream.newInstance(body);
      start.writeUInt32NoTag(SegmentFormat.VERSION);
      start.writeByteArrayNoTag(StoredJson.write(header).getBytes(StandardCharsets.UTF_8));
      start.flush();
      body.writeBytes(Zstd.compress(raw.toByteArray(), FASTEST_COMPRESSION));
      return new Segment(body.toByteArray(), changes, bytes(), overhead + bytes() * 3L / 2);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void time(@Nullable Instant time) throws IOException {
    out.writeBoolNoTag(time != null);
    if (time != null) {
      long micros = time.getEpochSecond() * 1_000_000 + time.getNano() / 1_000;
      out.writeSInt64NoTag(micros - lastMicros);
      lastMicros = micros;
    }
  }

  private void image(@Nullable Row row, boolean written) throws IOException {
    if (row == null) {
      out.writeUInt32NoTag(0);
      return;
    }
    int shape = shapes.lastIndexOf(row.columns());
    if (shape < 0) {
      shape = shapes.size();
      shapes.add(row.columns());
      listedColumns += row.columns().size();
      sentByShape.add(new BitSet());
    }
    out.writeUInt32NoTag(shape + 1);
    for (int i = 0; i < row.columns().size(); i++) {
      value(row.get(i));
      if (written && row.get(i) != Value.UNSENT) {
        sentByShape.get(shape).set(i);
      }
    }
  }

  private void value(Value value) throws IOException {
    overhead += HEAP_PER_COLUMN;
    if (value instanceof Value.Scalar scalar) {
      overhead += HEAP_PER_SCALAR;
      out.writeUInt32NoTag(SegmentFormat.SCALAR);
      out.writeByteArrayNoTag(scalar.text().getBytes(StandardCharsets.UTF_8));
    } else if (value instanceof Value.Items items) {
      out.writeUInt32NoTag(SegmentFormat.ITEMS);
      out.writeUInt32NoTag(items.items().size());
      for (Value item : items.items()) {
        value(item);
      }
    } else {
      out.writeUInt32NoTag(
          switch ((Value.Absent) value) {
            case NULL -> SegmentFormat.NULL;
            case UNSENT -> SegmentFormat.UNSENT;
            case WITHHELD -> SegmentFormat.WITHHELD;
          });
    }
  }
}
