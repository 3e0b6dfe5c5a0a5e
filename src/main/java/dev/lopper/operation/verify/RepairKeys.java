package dev.lopper.operation.verify;

import dev.lopper.change.Key;
import dev.lopper.change.Row;
import dev.lopper.operation.OperationContext;
import dev.lopper.operation.OperationInterruptedException;
import dev.lopper.schema.BadValueException;
import dev.lopper.schema.Columns;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.Value;
import dev.lopper.source.SourceRows;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The keys of one repair, which findings hold as text, and which of them the source lacks. */
final class RepairKeys {
  private static final int MAX_READS = 500;

  private final List<String> names;
  private final Columns columns;

  RepairKeys(OperationContext operationContext, TableDefinition target) {
    this.names = operationContext.table().settings().primaryKey();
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

  /** One key that the source's type cannot hold fails a whole read, which is then halved. */
  List<List<String>> lackedBy(SourceRows source, List<List<String>> keys) {
    Map<Key, List<String>> unseen = byKey(keys);
    Deque<List<Row>> toRead = new ArrayDeque<>(List.of(rows(keys)));
    for (int reads = 0; !toRead.isEmpty(); reads++) {
      if (reads == MAX_READS) {
        throw OperationInterruptedException.failure(
            "The target has many keys that the source could not have. Run a backfill instead.");
      }
      List<Row> some = toRead.pop();
      try (SourceRows.Reading reading = source.read(some)) {
        reading.forEachRemaining(found -> unseen.remove(key(found.row())));
      } catch (BadValueException stray) {
        if (some.size() > 1) {
          toRead.push(some.subList(0, some.size() / 2));
          toRead.push(some.subList(some.size() / 2, some.size()));
        }
      }
    }
    return List.copyOf(unseen.values());
  }

  private Row row(List<String> parts) {
    return new Row(columns, parts.stream().<Value>map(Value.Scalar::new).toList());
  }
}
