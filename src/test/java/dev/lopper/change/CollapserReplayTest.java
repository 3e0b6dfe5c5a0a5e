package dev.lopper.change;

import static dev.lopper.change.Rows.COLUMNS;
import static dev.lopper.change.Rows.KEY;
import static dev.lopper.change.Rows.key;
import static dev.lopper.change.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.schema.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** A collapsed batch leaves the rows that its changes leave when they are applied one by one. */
class CollapserReplayTest {
  private static final int KEYS = 4;
  private static final Row NULLS = row("NULL NULL NULL");

  @Property(seed = "1", tries = 10_000)
  void aCollapsedBatchEqualsAReplayAndCanBeAppliedTwice(@ForAll Random random) {
    Map<Key, Row> stored = new HashMap<>();
    random
        .ints(KEYS, 0, KEYS)
        .forEach(id -> stored.put(key("" + id), row(id + " day" + id + " note" + id)));
    Map<Key, Row> replayed = new HashMap<>(stored);
    List<Change> changes = new ArrayList<>();
    for (int left = random.nextInt(12); left >= 0; left--) {
      draw(random, replayed, changes);
    }

    // As in a merge, the rows that are wanted are read after any truncate.
    CollapsedBatch firstPass = collapse(changes, Map.of());
    Map<Key, Row> read = new HashMap<>(firstPass.truncates() ? Map.of() : stored);
    read.keySet().retainAll(firstPass.wanted().stream().map(row -> Key.of(row, KEY)).toList());
    CollapsedBatch batch = collapse(changes, read);

    assertThat(batch.changes()).map(NetChange::key).doesNotHaveDuplicates();
    assertThat(merge(stored, batch)).as("%s on %s", changes, stored).isEqualTo(replayed);
    assertThat(merge(replayed, batch)).as("%s twice", changes).isEqualTo(replayed);
  }

  /** Adds a change that a source could send, and applies it to {@code rows}. */
  private static void draw(Random random, Map<Key, Row> rows, List<Change> changes) {
    String id = "" + random.nextInt(KEYS);
    String newId = "" + random.nextInt(KEYS);
    Row image = row(id + " - -");
    Row old = rows.get(key(id));
    int kind = random.nextInt(20);
    if (kind == 0) {
      changes.add(Change.TRUNCATE);
      rows.clear();
    } else if (kind < 4) {
      changes.add(Change.delete(image));
      rows.remove(key(id));
    } else if (kind < 8) {
      Row after = drawRow(random, id, NULLS);
      changes.add(Change.insert(after));
      rows.put(key(id), over(NULLS, after));
    } else if (kind < 14 && old != null && !rows.containsKey(key(newId))) {
      Row after = drawRow(random, newId, old);
      changes.addAll(
          random.nextBoolean()
              ? List.of(new Change(Op.UPDATE, image, after))
              : List.of(Change.delete(image), new Change(Op.MOVE_IN, image, after)));
      rows.remove(key(id));
      rows.put(key(newId), over(old, after));
    } else {
      Row after = drawRow(random, id, old == null ? NULLS : old);
      changes.add(
          random.nextBoolean() ? Change.upsert(after) : new Change(Op.UPDATE, image, after));
      rows.put(key(id), over(old == null ? NULLS : old, after));
    }
  }

  private static Row drawRow(Random random, String id, Row old) {
    return row(
        id + " " + drawWord(random, old.get("day")) + " " + drawWord(random, old.get("note")));
  }

  /** A source withholds only a value that the row has. */
  private static String drawWord(Random random, Value old) {
    List<String> words = List.of("a", "b", "c", "NULL", "-", old == Value.NULL ? "-" : "TOAST");
    return words.get(random.nextInt(words.size()));
  }

  private static CollapsedBatch collapse(List<Change> changes, Map<Key, Row> stored) {
    Collapser collapser = new Collapser(COLUMNS, KEY, "day", Deletes.HARD, stored);
    changes.forEach(collapser::add);
    return collapser.result();
  }

  private static Map<Key, Row> merge(Map<Key, Row> stored, CollapsedBatch batch) {
    Map<Key, Row> rows = new HashMap<>(batch.truncates() ? Map.of() : stored);
    for (NetChange net : batch.changes()) {
      if (net.deleted()) {
        rows.remove(net.key());
      } else {
        rows.put(net.key(), over(rows.getOrDefault(net.key(), NULLS), net.row()));
      }
    }
    return rows;
  }

  private static Row over(Row old, Row sent) {
    Value[] values = old.values().toArray(Value[]::new);
    Arrays.setAll(values, i -> sent.get(i).known() ? sent.get(i) : old.get(i));
    return Row.of(COLUMNS, values);
  }
}
