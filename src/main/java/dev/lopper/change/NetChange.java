package dev.lopper.change;

import dev.lopper.schema.Value;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * All that a batch does to one key.
 *
 * @param row the last value sent for each column
 * @param first the kind of the key's first change
 * @param origin the batch's earliest value of the partition column: where the row probably lives
 * @param originSeen whether a write carried the origin; a delete's image is often made up
 * @param firstWritten what the key's first write said of the partition column
 * @param written whether any change wrote to the row
 * @param everDeleted whether any change deleted it
 * @param deleted whether it ends deleted
 * @param replaces whether the row starts anew, so that no stored value can replace a withheld one
 * @param markedEarly whether a soft truncate may have marked the row while these changes waited
 * @param committedAt when the source committed the last change, if that is known
 */
public record NetChange(
    Key key,
    Row row,
    Op first,
    Value origin,
    boolean originSeen,
    Value firstWritten,
    boolean written,
    boolean everDeleted,
    boolean deleted,
    boolean replaces,
    boolean markedEarly,
    @Nullable Instant committedAt) {}
