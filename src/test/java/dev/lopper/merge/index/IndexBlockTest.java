package dev.lopper.merge.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.change.Key;
import dev.lopper.schema.Granularity;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.Type;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class IndexBlockTest {
  @Test
  void theHashOfAKeyIsStoredAndSoNeverChanges() {
    assertThat(IndexEntry.hashOf(new Key(List.of("ab", "c")))).isEqualTo(0x56881F02774BF192L);
    assertThat(IndexEntry.hashOf(new Key(List.of("a", "bc")))).isNotEqualTo(0x56881F02774BF192L);
  }

  @Test
  void aSplitKeepsEveryEntryAndNeverPartsThoseWithOneHash() {
    List<IndexEntry> entries =
        IntStream.range(0, 1_000).mapToObj(i -> new IndexEntry(i / 7, i)).toList();

    List<IndexBlock> blocks = new IndexBlock(500, entries).split();

    assertThat(blocks).hasSize(8).flatMap(IndexBlock::entries).isEqualTo(entries);
    assertThat(blocks.get(7).lastHash()).isEqualTo(500);
    for (int i = 1; i < blocks.size(); i++) {
      assertThat(blocks.get(i).entries().get(0).hash()).isEqualTo(blocks.get(i - 1).lastHash() + 1);
    }
  }

  @Test
  void theSorterGivesMoreEntriesThanItBuffersInOrder() throws IOException {
    List<IndexEntry> entries =
        LongStream.concat(
                new Random(1).longs(20_000), LongStream.of(Long.MIN_VALUE, -1, 0, Long.MAX_VALUE))
            .mapToObj(hash -> new IndexEntry(hash, (int) hash))
            .toList();
    List<IndexEntry> sorted = new ArrayList<>();

    try (EntrySorter sorter = new EntrySorter(1_600_000)) {
      entries.forEach(entry -> sorter.add(entry.hash(), entry.generation()));
      sorter.forEachRange(sorted::addAll);
    }

    assertThat(sorted).isEqualTo(entries.stream().sorted().toList());
  }

  @Test
  void theScansOfALargeTableCoverEveryPartitionOnceListedOrNot() {
    Partitioning daily = Partitioning.byTime("at", Type.DATE, Granularity.DAILY);
    List<ListedPartition> listed =
        IntStream.range(0, 10)
            .mapToObj(
                i -> new ListedPartition(new Partition(100 + 2 * i), 9_000_000, Instant.EPOCH))
            .toList();

    List<PartitionSet> scans = CatchUpPlan.ofAll(daily, listed).scans(daily);

    assertThat(scans).hasSize(5);
    assertThat(scans.stream().reduce(PartitionSet::union)).contains(daily.all());
    assertThat(scans.stream().mapToInt(PartitionSet::size).sum()).isEqualTo(daily.all().size());
  }
}
