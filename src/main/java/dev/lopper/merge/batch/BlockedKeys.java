package dev.lopper.merge.batch;

import dev.lopper.change.Change;
import dev.lopper.change.Key;
import dev.lopper.change.Row;
import dev.lopper.schema.BadValue;
import dev.lopper.table.TableSettings;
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
  private final Map<Key, Row> images = new LinkedHashMap<>();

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
      return key;
    } catch (BadValue fault) {
      unfit.add(settings.keyOf(change.subject()));
      return null;
    }
  }

  private Key add(Row row) {
    Key key = Key.of(row, settings.primaryKey());
    images.computeIfAbsent(key, absent -> settings.keyOf(row));
    return key;
  }

  boolean anyOf(List<Key> keys) {
    return !images.isEmpty() && keys.stream().anyMatch(images::containsKey);
  }

  /** Passes on a delete of each, with its key if that fits. */
  void forEachDelete(BiConsumer<Change, @Nullable Key> user) {
    images.forEach((key, row) -> user.accept(Change.delete(row), key));
    unfit.forEach(row -> user.accept(Change.delete(row), null));
  }
}
