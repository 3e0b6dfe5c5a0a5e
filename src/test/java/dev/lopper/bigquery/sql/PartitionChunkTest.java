package dev.lopper.bigquery.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PartitionChunkTest {
  @Test
  void fourThousandPartitionsTakeOneStatementAndOneMoreTakesTwo() {
    List<Partition> partitions =
        new ArrayList<>(IntStream.range(0, 4000).mapToObj(Partition::new).toList());
    assertThat(PartitionChunk.ofTable(partitions)).singleElement().isNull();

    partitions.add(Partition.NULL);

    assertThat(PartitionChunk.ofTable(partitions)).map(PartitionSet::size).containsExactly(4000, 1);
  }

  @Test
  void scatteredPartitionsAreEachInExactlyOneChunkWithAShortFilter() {
    List<Partition> partitions =
        new Random(1).ints(0, 1_000_000).distinct().limit(9_000).mapToObj(Partition::new).toList();

    List<PartitionSet> chunks = PartitionChunk.ofPart(partitions);

    assertThat(partitions)
        .allMatch(each -> chunks.stream().filter(chunk -> chunk.contains(each)).count() == 1);
    assertThat(chunks)
        .hasSize(3)
        .allMatch(chunk -> chunk.runs().size() <= 150)
        .allMatch(chunk -> partitions.stream().filter(chunk::contains).count() <= 4000);
  }

  @Test
  void aFewPartitionsFarApartLeaveOutThoseBetween() {
    assertThat(PartitionChunk.covering(List.of(new Partition(5), new Partition(900))).size())
        .isEqualTo(2);
  }
}
