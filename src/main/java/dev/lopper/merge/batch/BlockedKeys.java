package dev.lopper.merge.batch;

import dev.lopper.change.Change;
import dev.lopper.change.Key;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.schema.BadValue;
import dev.lopper.table.TableSettings;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The keys of the changes that are set aside so far, behind which later changes must wait. */
final class BlockedKeys {
  private final TableSettings settings;
  private final Conformer conformer;
  private final Set<Key> keys = new HashSet<>();

  /** Those whose last change is not a delete. */
  private final Map<Key, Row> alive = new LinkedHashMap<>();

  /** Keys that no longer fit their columns. No later change can have the same. */
  private final Set<Row> unfit = new LinkedHashSet<>();

  BlockedKeys(TableSettings settings, Conformer conformer) {
    this.settings = settings;
    this.conformer = conformer;
  }

  /** Blocks a change's keys, and gives the one that it leaves behind, if that fits. */
  @Nullable Key add(Change change) {
    try {
      Change fitted = conformer.fitKeys(change);
      Optional<Row> former = Key.formerImage(fitted, settings.primaryKey());
      Key key = add(fitted.subject());
      former.ifPresent(this::add);
      if (change.op() == Op.DELETE) {
        alive.remove(key);
      }
      return key;
    } catch (BadValue fault) {
      Row key = settings.keyOf(change.subject());
      if (change.op() == Op.DELETE) {
        unfit.remove(key);
      } else {
        unfit.add(key);
      }
      return null;
    }
  }

  private Key add(Row row) {
    Key key = Key.of(row, settings.primaryKey());
    keys.add(key);
    alive.computeIfAbsent(key, absent -> settings.keyOf(row));
    return key;
  }

  Set<Key> keys() {
    return keys;
  }

  boolean anyOf(List<Key> touched) {
    return !keys.isEmpty() && touched.stream().anyMatch(keys::contains);
  }

  /** Passes on a delete of each that does not end in one already, with its key if that fits. */
  void deleteAll(BiConsumer<Change, @Nullable Key> user) {
    alive.forEach((key, row) -> user.accept(Change.delete(row), key));
    unfit.forEach(row -> user.accept(Change.delete(row), null));
    alive.clear();
    unfit.clear();
  }
}
