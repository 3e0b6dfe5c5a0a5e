package dev.lopper.merge.index;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The sorted entries whose hashes lie above the previous block's {@code lastHash}, up to its own.
 */
record IndexBlock(long lastHash, List<IndexEntry> entries) {
  /**
   * With more, PostgreSQL would move a block out of its row, and finding a key would take longer.
   */
  private static final int MAX_ENTRIES = 160;

  private static final int ENTRIES_AFTER_SPLIT = 128;

  /** A row's header, its other columns and its index entry. */
  private static final int OVERHEAD_BYTES = 80;

  /** What an index without entries has. */
  static final IndexBlock ONLY = new IndexBlock(Long.MAX_VALUE, List.of());

  /** The blocks that take its place: none if it is empty, unless it is the last. */
  List<IndexBlock> split() {
    if (entries.size() <= MAX_ENTRIES) {
      return entries.isEmpty() && lastHash != Long.MAX_VALUE ? List.of() : List.of(this);
    }
    int pieces = (entries.size() - 1) / ENTRIES_AFTER_SPLIT + 1;
    int size = (entries.size() - 1) / pieces + 1;
    List<IndexBlock> blocks = new ArrayList<>();
    for (int from = 0, to; from < entries.size(); from = to) {
      to = Math.min(entries.size(), from + size);
      while (to < entries.size() && sharesHash(to)) {
        to++;
      }
      long last = to == entries.size() ? lastHash : entries.get(to - 1).hash();
      blocks.add(new IndexBlock(last, entries.subList(from, to)));
    }
    return blocks;
  }

  /** The hashes that several entries have. */
  LongStream sharedHashes() {
    return IntStream.range(1, entries.size())
        .filter(this::sharesHash)
        .mapToLong(at -> entries.get(at).hash())
        .distinct();
  }

  private boolean sharesHash(int at) {
    return entries.get(at).hash() == entries.get(at - 1).hash();
  }

  long bytes() {
    return OVERHEAD_BYTES + (long) entries.size() * IndexEntry.BYTES;
  }
}
