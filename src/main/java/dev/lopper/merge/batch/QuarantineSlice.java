package dev.lopper.merge.batch;

import dev.lopper.inbox.KeyNote;
import dev.lopper.inbox.QuarantineClaims.Entry;
import java.util.List;
import java.util.function.Consumer;

/**
 * As much of a table's quarantine as bears on one batch.
 *
 * @param entries passes on, oldest first, those that are claimed and those that block its changes
 * @param earlierKeys the primary keys that the table had before
 */
public record QuarantineSlice(
    Consumer<Consumer<Entry>> entries, List<KeyNote> notes, List<List<String>> earlierKeys) {
  public static final QuarantineSlice NOTHING =
      new QuarantineSlice(reader -> {}, List.of(), List.of());
}
