package dev.lopper.inbox;

import com.github.luben.zstd.Zstd;
import dev.lopper.change.Change;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Value;
import dev.lopper.support.NewerFormatException;
import dev.lopper.support.StoredJson;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads one segment in the {@link SegmentFormat}. No length in it is taken on trust. */
final class SegmentDecoder {
  /** A block of zstd takes at least 4 bytes, and gives at most 128 KiB. */
  private static final long BEST_COMPRESSION = 32 << 10;

  /** Far more than BigQuery's 15 levels, each of which may be repeated. */
  private static final int DEEPEST = 200;

  private final byte[] body;
  private final int changesStart;
  private final List<Columns> shapes;
  private final Segment.Contents contents;

  SegmentDecoder(byte[] body) {
    ByteBuffer in = ByteBuffer.wrap(body);
    int version = intact(() -> number(in));
    if (version > SegmentFormat.VERSION) {
      throw new NewerFormatException("A segment", version, SegmentFormat.VERSION);
    }
    SegmentFormat.Header header =
        intact(() -> StoredJson.read(text(in), SegmentFormat.Header.class));
    this.shapes = intact(() -> header.shapes().stream().map(Columns::of).toList());
    this.contents = intact(() -> Objects.requireNonNull(header.contents()));
    this.body = body;
    this.changesStart = in.position();
  }

  Segment.Contents contents() {
    return contents;
  }

  void forEach(Consumer<Change> reader) {
    ByteBuffer in = intact(this::decompress);
    Supplier<Change> next = () -> new Change(Op.withCode(number(in)), image(in), image(in));
    while (in.hasRemaining()) {
      reader.accept(intact(next));
    }
  }

  private static <T> T intact(Supplier<T> part) {
    try {
      return part.get();
    } catch (NewerFormatException newer) {
      throw newer;
    } catch (RuntimeException cause) {
      throw new IllegalStateException("A stored segment is damaged, and cannot be read.", cause);
    }
  }

  private ByteBuffer decompress() {
    byte[] compressed = Arrays.copyOfRange(body, changesStart, body.length);
    long size = Zstd.getFrameContentSize(compressed);
    Objects.checkIndex(size, BEST_COMPRESSION * compressed.length);
    return ByteBuffer.wrap(Zstd.decompress(compressed, Math.toIntExact(size)));
  }

  private @Nullable Row image(ByteBuffer in) {
    int shape = number(in);
    if (shape == 0) {
      return null;
    }
    Columns columns = shapes.get(shape - 1);
    return new Row(columns, values(in, columns.size(), 0));
  }

  private static List<Value> values(ByteBuffer in, int count, int depth) {
    Objects.checkIndex(depth, DEEPEST);
    Objects.checkFromIndexSize(in.position(), count, in.limit());
    Value[] values = new Value[count];
    for (int i = 0; i < count; i++) {
      int tag = number(in);
      values[i] =
          switch (tag) {
            case SegmentFormat.UNSENT -> Value.UNSENT;
            case SegmentFormat.NULL -> Value.NULL;
            case SegmentFormat.WITHHELD -> Value.WITHHELD;
            case SegmentFormat.SCALAR -> new Value.Scalar(text(in));
            case SegmentFormat.ITEMS -> new Value.Items(values(in, number(in), depth + 1));
            default -> throw new IllegalArgumentException("Unknown tag " + tag);
          };
    }
    return List.of(values);
  }

  private static String text(ByteBuffer in) {
    int length = number(in);
    int start = in.arrayOffset() + in.position();
    in.position(in.position() + length);
    return new String(in.array(), start, length, StandardCharsets.UTF_8);
  }

  private static int number(ByteBuffer in) {
    long number = 0;
    for (int shift = 0; shift < Integer.SIZE; shift += 7) {
      byte next = in.get();
      number |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return Math.toIntExact(number);
      }
    }
    throw new IllegalArgumentException("A number does not end");
  }
}
