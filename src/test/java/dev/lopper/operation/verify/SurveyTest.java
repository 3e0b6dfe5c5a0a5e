package dev.lopper.operation.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.bigquery.PartitionCounts;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SurveyTest {
  private static final long LARGE = Survey.MAX_UNASKED_ROWS + 1;
  private static final PartitionCounts SOURCE =
      new PartitionCounts(Map.of(1, LARGE, 2, LARGE, 3, LARGE, 5, 10L));
  private static final PartitionCounts TARGET =
      new PartitionCounts(Map.of(1, LARGE, 2, LARGE, 3, LARGE + 1, 4, LARGE));

  private static List<Integer> byRows(Set<Partition> equalDigests, PartitionSet chosen) {
    return new Survey(SOURCE, TARGET, equalDigests, 0, null, 0)
        .toCompareByRows(chosen).stream().map(Partition::ordinal).toList();
  }

  @Test
  void aLargePartitionWhoseDigestDiffersIsComparedUnlessOneSideLacksIt() {
    assertThat(byRows(Set.of(new Partition(1)), PartitionSet.NONE)).containsExactly(2, 3, 5);
  }

  @Test
  void afterCountsALargePartitionIsComparedOnlyIfChosen() {
    assertThat(byRows(null, PartitionSet.between(1, 2))).containsExactly(1, 5);
  }
}
