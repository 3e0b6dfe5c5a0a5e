package dev.lopper.merge.batch;

import org.jspecify.annotations.Nullable;

/**
 * A change's position in a flush. It is the same each time that the flush's changes are read.
 *
 * @param number its position among all of them, or negative for a delete that a truncate adds
 * @param entryId its ID, if it comes from the quarantine
 */
record BatchPosition(int number, @Nullable Long entryId) {
  boolean follows(long otherEntryId) {
    return entryId == null || entryId > otherEntryId;
  }
}
