package dev.lopper.operation.fill;

import dev.lopper.change.Row;
import dev.lopper.schema.BadValueException;
import dev.lopper.source.SourceRows;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;

/** Reads a source's rows by key, where some keys may be ones that the source cannot hold. */
public final class SourceLookup {
  private SourceLookup() {}

  /** One such key fails a whole read, which is then halved. False if that takes too many reads. */
  public static boolean read(SourceRows source, List<Row> keys, int maxReads, Consumer<Row> found) {
    Deque<List<Row>> toRead = new ArrayDeque<>(keys.isEmpty() ? List.of() : List.of(keys));
    for (int reads = 0; !toRead.isEmpty() && reads < maxReads; reads++) {
      List<Row> some = toRead.pop();
      try (SourceRows.Reading reading = source.read(some)) {
        reading.forEachRemaining(each -> found.accept(each.row()));
      } catch (BadValueException impossibleKey) {
        if (some.size() > 1) {
          toRead.push(some.subList(0, some.size() / 2));
          toRead.push(some.subList(some.size() / 2, some.size()));
        }
      }
    }
    return toRead.isEmpty();
  }
}
