package dev.lopper.merge.prune;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class LookupWindowsTest {
  private static final int PARTITIONS = 70_000;
  private static final long FIRST_BUDGET = 1_000;

  @Property(tries = 200, seed = "7")
  void windowsAreDisjointNewestFirstAndReadAtMostThreeTimesTheDistanceWhateverTheSizes(
      @ForAll @Size(min = 1, max = 300) List<@IntRange(max = 900) Integer> sizes,
      @ForAll @IntRange(max = 60_000) int oldest,
      @ForAll @IntRange(max = PARTITIONS - 1) int supposedNewest) {
    ToLongFunction<PartitionSet> measure =
        set ->
            IntStream.range(0, sizes.size())
                .filter(i -> set.contains(new Partition(oldest + i)))
                .mapToLong(sizes::get)
                .sum();
    PartitionSet unread =
        new PartitionSet(List.of(new PartitionSet.Run(0, PARTITIONS)), true, true);
    long read = 0;
    while (!unread.empty()) {
      PartitionSet window =
          LookupWindows.next(
              unread, Math.max(FIRST_BUDGET, read * 3 / 2), supposedNewest, sizes.size(), measure);
      assertThat(window.minus(unread).empty()).isTrue();
      assertThat(window.empty()).isFalse();
      unread = unread.minus(window);
      assertThat(window.withNull()).isEqualTo(unread.empty());
      if (!unread.runs().isEmpty()) {
        assertThat(unread.runs())
            .containsExactly(new PartitionSet.Run(0, window.runs().get(0).from()));
      }
      // The nearest key that this window can find is in its newest partition with rows.
      long nearest =
          read
              + IntStream.range(0, sizes.size())
                  .filter(i -> sizes.get(i) > 0 && window.contains(new Partition(oldest + i)))
                  .reduce((a, b) -> b)
                  .stream()
                  .mapToLong(sizes::get)
                  .sum();
      read += measure.applyAsLong(window);
      assertThat(read).isLessThanOrEqualTo(Math.max(FIRST_BUDGET, 3 * nearest));
    }
  }
}
