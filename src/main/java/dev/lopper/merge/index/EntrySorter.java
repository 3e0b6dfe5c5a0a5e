package dev.lopper.merge.index;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Sorts more entries than fit in memory. Hashes are even, so equal ranges of them are too. */
final class EntrySorter implements AutoCloseable {
  private static final int ENTRIES_PER_RANGE = 250_000;
  private static final int BUFFERED_ENTRIES = 1_000;

  /** The entries of one range of hashes: some in memory, and the rest as pieces of the file. */
  private record Range(ByteBuffer buffer, List<Long> offsets) {}

  private final List<Range> ranges;
  private final FileChannel file;

  EntrySorter(long expectedEntries) throws IOException {
    ranges =
        Stream.generate(
                () ->
                    new Range(
                        ByteBuffer.allocate(BUFFERED_ENTRIES * IndexEntry.BYTES),
                        new ArrayList<>()))
            .limit(expectedEntries / ENTRIES_PER_RANGE + 1)
            .toList();
    file =
        FileChannel.open(
            Files.createTempFile("lopper-keys-", null),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE);
  }

  void add(long hash, int generation) {
    long share = (hash >> Integer.SIZE) - Integer.MIN_VALUE;
    Range range = ranges.get((int) ((share * ranges.size()) >>> Integer.SIZE));
    ByteBuffer buffer = range.buffer().putLong(hash).putInt(generation);
    if (!buffer.hasRemaining()) {
      try {
        range.offsets().add(file.position());
        Channels.newOutputStream(file).write(drain(buffer));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** Gives all entries in order, a range at a time. */
  void forEachRange(Consumer<List<IndexEntry>> reader) throws IOException {
    for (Range range : ranges) {
      ByteBuffer buffer = range.buffer();
      List<IndexEntry> entries = IndexEntry.unpack(drain(buffer));
      for (long offset : range.offsets()) {
        entries.addAll(
            IndexEntry.unpack(
                Channels.newInputStream(file.position(offset)).readNBytes(buffer.capacity())));
      }
      Collections.sort(entries);
      reader.accept(entries);
    }
  }

  private static byte[] drain(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.position()];
    buffer.flip().get(bytes).clear();
    return bytes;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
