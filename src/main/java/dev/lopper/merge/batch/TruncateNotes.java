package dev.lopper.merge.batch;

import dev.lopper.change.Deletes;
import dev.lopper.change.Key;
import dev.lopper.change.Op;
import dev.lopper.inbox.KeyNote;
import dev.lopper.table.TableSettings;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A soft truncate marks every live row at once, also those whose earlier changes are quarantined.
 * When these are released they must tell its mark from that of a delete before them.
 */
final class TruncateNotes {
  private final boolean soft;
  private final RowIdentities identities;
  private final StoredRows stored;
  private final Set<Key> unwritten;
  private final Instant batchTime;

  /** Whether a key's last merged change, since the last truncate, left its row alive. */
  private final Map<Key, Boolean> alive = new HashMap<>();

  /** The unwritten keys that have had a change so far. */
  private final Set<Key> changedButUnwritten = new HashSet<>();

  private final Set<Key> marked = new HashSet<>();
  private final Set<KeyNote> ended = new HashSet<>();
  private boolean truncated;

  TruncateNotes(
      TableSettings settings,
      RowIdentities identities,
      StoredRows stored,
      Set<Key> unwritten,
      Instant batchTime) {
    this.soft = settings.deletes() == Deletes.SOFT;
    this.identities = identities;
    this.stored = stored;
    this.unwritten = unwritten;
    this.batchTime = batchTime;
  }

  void accepted(AcceptedChange change) {
    for (Key key : change.keys()) {
      if (unwritten.contains(key)) {
        changedButUnwritten.add(key);
      } else {
        ended.addAll(stored.truncatesOf(key));
        if (soft) {
          alive.put(key, change.converted().op() != Op.DELETE && key.equals(change.keys().get(0)));
        }
      }
    }
  }

  void truncated(Set<Key> blocked) {
    if (soft) {
      for (Set<Key> keys : List.of(blocked, changedButUnwritten)) {
        keys.stream().filter(key -> alive.getOrDefault(key, !truncated)).forEach(marked::add);
      }
    }
    alive.clear();
    truncated = true;
  }

  Set<KeyNote> ended() {
    return ended;
  }

  List<KeyNote> added() {
    return marked.stream()
        .<KeyNote>map(key -> new KeyNote.Truncated(identities.of(key).digest(), batchTime))
        .toList();
  }
}
