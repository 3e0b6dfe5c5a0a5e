package dev.lopper.merge.batch;

import dev.lopper.change.Change;
import dev.lopper.change.Deletes;
import dev.lopper.change.Key;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.merge.batch.RowIdentities.Identity;
import dev.lopper.merge.batch.RowIdentities.KeyImage;
import dev.lopper.schema.Column;
import dev.lopper.schema.Value;
import dev.lopper.table.TableSettings;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The rows of the changes that are quarantined so far, behind which later changes must wait. */
final class BlockedKeys {
  private final TableSettings settings;
  private final RowIdentities identities;
  private final Set<Identity> blocked = new HashSet<>();
  private final Set<Key> keys = new HashSet<>();

  /** Writes that lack the present key. A later change that replaces their values need not wait. */
  private final Map<Identity, Map<BatchPosition, Change>> keyless = new HashMap<>();

  /** The rows whose last change is not a delete, by their first identity or else their image. */
  private final Map<Object, Row> alive = new LinkedHashMap<>();

  BlockedKeys(TableSettings settings, RowIdentities identities) {
    this.settings = settings;
    this.identities = identities;
  }

  void add(BatchPosition position, Change change) {
    // Without a key, no change is known to be for the same row as another.
    if (settings.primaryKey().isEmpty()) {
      return;
    }

    List<KeyImage> keyImages = identities.keyImages(change);
    boolean replaceable =
        keyImages.size() == 1 && keyImages.get(0).key() == null && change.op() != Op.DELETE;
    for (Identity identity : identities.blockedBy(keyImages)) {
      if (replaceable) {
        keyless.computeIfAbsent(identity, none -> new HashMap<>()).put(position, change);
      } else {
        blocked.add(identity);
      }
    }
    for (KeyImage keyImage : keyImages) {
      Object row =
          keyImage.identities().isEmpty() ? keyImage.image() : keyImage.identities().get(0);
      if (change.op() == Op.DELETE) {
        alive.remove(row);
      } else {
        alive.putIfAbsent(row, keyImage.image());
      }
      if (keyImage.key() != null) {
        keys.add(keyImage.key());
      }
    }
  }

  Set<Key> keys() {
    return keys;
  }

  /** Empty if the change must wait. Otherwise, the quarantined changes that it supersedes. */
  Optional<Map<BatchPosition, Change>> pass(Change change) {
    if (blocked.isEmpty() && keyless.isEmpty()) {
      return Optional.of(Map.of());
    }
    List<KeyImage> keyImages = identities.keyImages(change);
    Map<BatchPosition, Change> superseded = new HashMap<>();
    for (Identity identity : identities.awaitedBy(keyImages)) {
      Map<BatchPosition, Change> older = keyless.getOrDefault(identity, Map.of());
      boolean sameRow = keyImages.size() == 1 && !identity.parts().isEmpty();
      if (blocked.contains(identity)
          || !older.values().stream().allMatch(old -> sameRow && replaces(change, old, settings))) {
        return Optional.empty();
      }
      superseded.putAll(older);
    }
    return Optional.of(superseded);
  }

  /** Unblocks what a superseded change blocked. */
  void remove(BatchPosition position, Change change) {
    for (Identity identity : identities.blockedBy(identities.keyImages(change))) {
      keyless.getOrDefault(identity, new HashMap<>()).remove(position);
    }
  }

  /** Whether the older write would leave no trace if the newer change came after it. */
  static boolean replaces(Change newer, Change older, TableSettings settings) {
    if (newer.op() == Op.INSERT || newer.op() == Op.DELETE) {
      return newer.op() == Op.INSERT || settings.deletes() == Deletes.HARD;
    }
    // An insert that meets a row also makes NULL what it leaves out.
    boolean setsAll = older.op() == Op.INSERT && !settings.trustInserts();
    Row old = older.subject();
    return old.columns().list().stream()
        .map(Column::name)
        .allMatch(
            name ->
                newer.subject().get(name).known()
                    || (old.get(name) == Value.UNSENT && !setsAll)
                    || (old.get(name) == Value.WITHHELD
                        && newer.subject().get(name) == Value.WITHHELD));
  }

  /** A delete of each row that does not end in one already. */
  List<Change> deletes() {
    return alive.values().stream().map(Change::delete).toList();
  }
}
