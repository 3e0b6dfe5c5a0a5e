package dev.lopper.merge.batch;

import dev.lopper.change.Key;
import dev.lopper.change.Row;
import dev.lopper.inbox.KeyNote;
import dev.lopper.schema.Column;
import dev.lopper.schema.Times;
import dev.lopper.schema.Value;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What is known of the target's rows, from those that were read and the marks of truncates. */
final class StoredRows {
  private final RowIdentities identities;
  private final @Nullable Map<Key, Row> rows;
  private final Map<UUID, List<KeyNote.Truncated>> truncates;

  /** {@code rows} is null until the wanted ones have been read. */
  StoredRows(RowIdentities identities, List<KeyNote> notes, @Nullable Map<Key, Row> rows) {
    this.identities = identities;
    this.rows = rows;
    this.truncates =
        notes.stream()
            .filter(KeyNote.Truncated.class::isInstance)
            .map(KeyNote.Truncated.class::cast)
            .collect(Collectors.groupingBy(KeyNote::digest));
  }

  Map<Key, Row> rows() {
    return rows == null ? Map.of() : rows;
  }

  /** The soft truncates that came while the key's changes waited. */
  List<KeyNote.Truncated> truncatesOf(Key key) {
    return truncates.isEmpty()
        ? List.of()
        : truncates.getOrDefault(identities.of(key).digest(), List.of());
  }

  /** Whether the row's mark is that of a truncate which follows the changes that waited. */
  boolean markedEarly(Key key) {
    return truncatesOf(key).stream().anyMatch(note -> isMarkedAt(key, note.at()));
  }

  private boolean isMarkedAt(Key key, @Nullable Instant stamp) {
    return stamp == null || mark(key).equals(new Value.Scalar(Times.format(stamp)));
  }

  /** Until it has been read, a row is taken to be there. */
  boolean alive(Key key) {
    return rows == null
        || (rows.containsKey(key) && (mark(key) instanceof Value.Absent || markedEarly(key)));
  }

  private Value mark(Key key) {
    Row row = rows().get(key);
    return row == null ? Value.UNSENT : row.get(Column.DELETED_AT.name());
  }
}
