package dev.lopper.source.postgres;

import dev.lopper.change.Change;
import dev.lopper.change.HistoryOp;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.table.TableSettings;
import java.util.ArrayList;
import java.util.List;

/**
 * Puts right the changes of a table whose rows may share a key within a transaction, as when a
 * deferrable key is shifted. A change that takes a row away from its key cannot say whether another
 * row has that key by then, so the source is asked. Any newer row that it gives is sent later too.
 */
final class SharedKeys {

  private final TableSettings settings;
  private final boolean deferrable;
  private final List<Row> vacated = new ArrayList<>();

  /**
   * Where no index holds the key at all, asking costs a scan, so only key updates are asked about.
   */
  SharedKeys(TableSettings settings, boolean deferrable) {
    this.settings = settings;
    this.deferrable = deferrable;
  }

  /** Changes that take no row's values from another key, and take no key to be new. */
  List<Change> split(Change change) {
    Row before = change.before();
    Row after = change.after();
    if (before != null && after != null && !settings.keyOf(before).equals(settings.keyOf(after))) {
      vacated.add(before);
      return List.of(change.asDelete(before), change.asUpsert().shownAs(HistoryOp.INSERT));
    }
    if (deferrable && before != null && after == null) {
      vacated.add(before);
    }
    return List.of(deferrable && change.op() == Op.INSERT ? change.asUpsert() : change);
  }

  /** The keys to ask the source about. */
  List<Row> vacated() {
    return vacated;
  }
}
