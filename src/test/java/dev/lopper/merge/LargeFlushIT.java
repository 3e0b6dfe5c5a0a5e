package dev.lopper.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A flush larger than a row group of the sandbox's engine. {@code -Dflush.keys} sets its size. */
@Slow
class LargeFlushIT extends MergeTesting {
  private static final String DAY = "2025-08-20";
  private static final int PUSH_SIZE = 10_000;
  private static final int KEYS = Integer.getInteger("flush.keys", 130_000);

  private static void push(TestTable table, int keys, IntFunction<String> change) {
    for (int first = 1; first <= keys; first += PUSH_SIZE) {
      table.push(
          IntStream.range(first, Math.min(first + PUSH_SIZE, keys + 1))
              .mapToObj(change)
              .toArray(String[]::new));
    }
  }

  @Test
  void manyUpsertsOfNewKeysAreAllWritten() {
    TestTable table = table().save();
    table.merge(insert(0, DAY, "first"));
    table.ask("pause");
    push(table, KEYS, id -> upsert(id, DAY, "new"));

    table.ask("resume").ask("flush").drained();

    assertThat(table.rows("COUNT(*), COUNT(DISTINCT id)"))
        .containsExactly((KEYS + 1) + "|" + (KEYS + 1));
  }
}
