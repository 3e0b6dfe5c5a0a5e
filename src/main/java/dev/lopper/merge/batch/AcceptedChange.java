package dev.lopper.merge.batch;

import dev.lopper.change.Change;
import dev.lopper.change.Key;
import dev.lopper.change.Row;
import dev.lopper.schema.Adjustments;
import java.util.List;

/**
 * A change that the flush will try to write.
 *
 * @param converted the change in the target's columns
 * @param keys the key that it leaves or deletes, and for a primary-key update the old one after
 *     that
 */
record AcceptedChange(
    BatchPosition position,
    Change original,
    Change converted,
    List<Key> keys,
    Adjustments adjustments) {
  boolean moves() {
    return keys.size() > 1;
  }

  /** The key whose stored row supplies what the change leaves out. */
  Key source() {
    return keys.get(keys.size() - 1);
  }

  Row sourceImage(List<String> primaryKey) {
    return Key.formerImage(converted, primaryKey).orElse(converted.subject());
  }
}
