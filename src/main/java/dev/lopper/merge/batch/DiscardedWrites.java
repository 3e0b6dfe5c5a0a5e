package dev.lopper.merge.batch;

import dev.lopper.change.Change;
import dev.lopper.change.Key;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.inbox.KeyNote;
import dev.lopper.merge.batch.RowIdentities.Identity;
import dev.lopper.merge.batch.RowIdentities.KeyImage;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * A discarded write may have been the one to make its row. Until the key is written again, a change
 * that leaves out its columns may only change a row that exists: a new one would be half empty.
 */
final class DiscardedWrites {
  /** Not all of them together, or the first line of a corrected download would be refused. */
  private static final Comparator<KeyNote.Discarded> FULLEST_FIRST =
      Comparator.<KeyNote.Discarded>comparingInt(note -> -note.columns().size())
          .thenComparingLong(KeyNote.Discarded::changeId);

  private final RowIdentities identities;
  private final Columns columns;
  private final Map<UUID, List<KeyNote.Discarded>> open = new HashMap<>();
  private final List<KeyNote> added = new ArrayList<>();
  private final Map<KeyNote, Key> ended = new HashMap<>();

  /** Whether each key's row is there, as far as this batch's changes have decided that. */
  private final Map<Key, Boolean> alive = new HashMap<>();

  private boolean truncated;

  DiscardedWrites(RowIdentities identities, Columns columns, List<KeyNote> notes) {
    this.identities = identities;
    this.columns = columns;
    for (KeyNote note : notes) {
      if (note instanceof KeyNote.Discarded discarded) {
        open(discarded);
      }
    }
  }

  private void open(KeyNote.Discarded note) {
    open.computeIfAbsent(note.digest(), none -> new ArrayList<>()).add(note);
  }

  void discard(long entryId, Change change) {
    Row after = change.after();
    if (after == null) {
      return;
    }
    List<KeyImage> keyImages = identities.keyImages(change);
    boolean inherits = keyImages.size() > 1;
    Set<String> lost =
        columns.list().stream()
            .map(Column::name)
            .filter(name -> after.get(name) != Value.NULL)
            .filter(name -> inherits || after.get(name) != Value.UNSENT)
            .map(Column::fold)
            .collect(Collectors.toSet());
    for (Identity identity : keyImages.get(0).identities()) {
      KeyNote.Discarded note = new KeyNote.Discarded(identity.digest(), entryId, lost);
      open(note);
      added.add(note);
    }
  }

  /** The columns that a change leaves out of those that its row would have been made with. */
  List<String> missingColumns(AcceptedChange change) {
    Op op = change.converted().op();
    if (open.isEmpty() || (op != Op.UPDATE && op != Op.UPSERT)) {
      return List.of();
    }
    Set<String> lost = lostColumns(change.position(), change.source());
    return columns.list().stream()
        .map(Column::name)
        .filter(name -> lost.contains(Column.fold(name)))
        .filter(name -> !change.converted().subject().get(name).known())
        .toList();
  }

  /** The folded names of the columns that a key's row would have had, but for a discard. */
  Set<String> lostColumns(BatchPosition position, Key key) {
    return before(position, key).stream()
        .min(FULLEST_FIRST)
        .map(KeyNote.Discarded::columns)
        .orElse(Set.of());
  }

  /** Whether a key has a row at this point, unless only the target can say. */
  Optional<Boolean> alive(Key key) {
    return Optional.ofNullable(alive.get(key))
        .or(() -> truncated ? Optional.of(false) : Optional.empty());
  }

  void accept(AcceptedChange change) {
    // Only a change from the quarantine can come before a discard.
    if (open.isEmpty() && change.position().entryId() == null) {
      return;
    }
    for (Key key : change.keys()) {
      alive.put(key, change.converted().op() != Op.DELETE && key.equals(change.keys().get(0)));
      for (KeyNote.Discarded note : before(change.position(), key)) {
        open.getOrDefault(note.digest(), new ArrayList<>()).remove(note);
        ended.put(note, key);
      }
    }
  }

  void truncate() {
    truncated = true;
    alive.clear();
  }

  private List<KeyNote.Discarded> before(BatchPosition position, Key key) {
    return open.getOrDefault(identities.of(key).digest(), List.of()).stream()
        .filter(note -> position.follows(note.changeId()))
        .toList();
  }

  /** The notes that a merged change has ended, given the keys that were not merged after all. */
  Set<KeyNote> ended(Set<Key> unwritten) {
    return ended.entrySet().stream()
        .filter(note -> !unwritten.contains(note.getValue()))
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  List<KeyNote> added() {
    return added;
  }
}
