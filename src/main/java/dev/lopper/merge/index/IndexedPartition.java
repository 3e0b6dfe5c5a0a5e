package dev.lopper.merge.index;

import dev.lopper.merge.prune.IndexUpdate;
import dev.lopper.schema.Partition;
import java.util.Map;
import java.util.TreeMap;

/**
 * A partition as the index has it.
 *
 * @param uncertain whether its count and entries may be off, so that a catch-up must read it
 */
public record IndexedPartition(long rows, boolean uncertain) {
  static final IndexedPartition ONE_ROW = new IndexedPartition(1, false);

  public IndexedPartition plus(IndexedPartition more) {
    return new IndexedPartition(rows + more.rows, uncertain || more.uncertain);
  }

  /** What a merge adds to each partition. */
  public static Map<Partition, IndexedPartition> changedBy(IndexUpdate update) {
    Map<Partition, IndexedPartition> changes = new TreeMap<>();
    update.uncertain().forEach(each -> changes.put(each, new IndexedPartition(0, true)));
    for (IndexUpdate.Move move : update.moves()) {
      if (move.from() != null) {
        changes.merge(move.from(), new IndexedPartition(-1, false), IndexedPartition::plus);
      }
      if (move.to() != null) {
        changes.merge(move.to(), ONE_ROW, IndexedPartition::plus);
      }
    }
    return changes;
  }
}
