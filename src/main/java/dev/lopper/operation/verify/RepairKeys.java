package dev.lopper.operation.verify;

import dev.lopper.change.Key;
import dev.lopper.change.Row;
import dev.lopper.operation.fill.SourceLookup;
import dev.lopper.run.RunInterruptedException;
import dev.lopper.schema.Columns;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.Value;
import dev.lopper.source.SourceRows;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The keys of one repair, which findings hold as text, and which of them the source lacks. */
final class RepairKeys {
  private static final int MAX_READS = 500;

  private final List<String> names;
  private final Columns columns;

  RepairKeys(TableDefinition target, List<String> names) {
    this.names = names;
    this.columns = target.columns(names);
  }

  Key key(Row row) {
    return Key.of(row, names);
  }

  Key key(List<String> parts) {
    return key(row(parts));
  }

  /** In their order, each once. */
  Map<Key, List<String>> byKey(List<List<String>> keys) {
    Map<Key, List<String>> byKey = new LinkedHashMap<>();
    keys.forEach(parts -> byKey.put(key(parts), parts));
    return byKey;
  }

  List<Row> rows(Collection<List<String>> keys) {
    return keys.stream().map(this::row).toList();
  }

  List<List<String>> lackedBy(SourceRows source, List<List<String>> keys) {
    Map<Key, List<String>> unseen = byKey(keys);
    if (!SourceLookup.read(source, rows(keys), MAX_READS, row -> unseen.remove(key(row)))) {
      throw RunInterruptedException.failure(
          "The target has many keys that the source could not have. Run a backfill instead.");
    }
    return List.copyOf(unseen.values());
  }

  private Row row(List<String> parts) {
    return new Row(columns, parts.stream().<Value>map(Value.Scalar::new).toList());
  }
}
