package dev.lopper.sandbox.job;

import java.util.Set;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a DML statement did.
 *
 * @param rewritten the partitions that held an updated or deleted row
 * @param modified how many partitions lost or gained a row
 */
record DmlOutcome(long inserted, long updated, long deleted, Set<Long> rewritten, int modified) {

  void addTo(ObjectNode statistics) {
    statistics.put("numDmlAffectedRows", Long.toString(inserted + updated + deleted));
    statistics.put("totalModifiedPartitions", Integer.toString(modified));
    ObjectNode counts = statistics.putObject("dmlStats");
    putUnlessZero(counts, "insertedRowCount", inserted);
    putUnlessZero(counts, "updatedRowCount", updated);
    putUnlessZero(counts, "deletedRowCount", deleted);
  }

  private static void putUnlessZero(ObjectNode counts, String name, long count) {
    if (count > 0) {
      counts.put(name, Long.toString(count));
    }
  }
}
