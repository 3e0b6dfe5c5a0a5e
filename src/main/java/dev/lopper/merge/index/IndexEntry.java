package dev.lopper.merge.index;

import dev.lopper.change.Key;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.springframework.util.DigestUtils;

/**
 * One row of the target. It names its partition by a generation, so that reading a partition again
 * rewrites no other entry. No key's value is stored.
 */
record IndexEntry(long hash, int generation) implements Comparable<IndexEntry> {
  static final int BYTES = Long.BYTES + Integer.BYTES;

  /** It is stored, and so must never change. */
  static long hashOf(Key key) {
    StringBuilder text = new StringBuilder();
    key.parts().forEach(part -> text.append(part.length()).append(':').append(part));
    return ByteBuffer.wrap(DigestUtils.md5Digest(text.toString().getBytes(StandardCharsets.UTF_8)))
        .getLong();
  }

  static byte[] pack(List<IndexEntry> entries) {
    ByteBuffer packed = ByteBuffer.allocate(entries.size() * BYTES);
    entries.forEach(entry -> packed.putLong(entry.hash).putInt(entry.generation));
    return packed.array();
  }

  static List<IndexEntry> unpack(byte[] bytes) {
    List<IndexEntry> entries = new ArrayList<>(bytes.length / BYTES);
    for (ByteBuffer packed = ByteBuffer.wrap(bytes); packed.hasRemaining(); ) {
      entries.add(new IndexEntry(packed.getLong(), packed.getInt()));
    }
    return entries;
  }

  @Override
  public int compareTo(IndexEntry other) {
    return hash == other.hash
        ? Integer.compare(generation, other.generation)
        : Long.compare(hash, other.hash);
  }
}
