package dev.lopper.merge.prune;

import dev.lopper.bigquery.sql.PartitionChunk;
import dev.lopper.bigquery.sql.RowNumbers;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Some of a batch's keys, few enough for one MERGE, which are placed on their own.
 *
 * @param first the number in the staging table of the first of them
 * @param named every partition that they name
 */
record BatchPart(int first, List<KeyPlacement> placements, PartitionSet named) {
  /** Oldest partition first. Keys without a hint come last, and so ride with the newest. */
  static final Comparator<KeyPlacement> STAGING_ORDER =
      Comparator.comparingInt(
          placement ->
              placement.named().isEmpty() ? Integer.MAX_VALUE : placement.named().get(0).ordinal());

  /** Splits placements that are in {@link #STAGING_ORDER}. */
  static List<BatchPart> split(List<KeyPlacement> placements, @Nullable Partitioning partitioning) {
    if (partitioning == null) {
      return List.of(new BatchPart(0, placements, PartitionSet.NONE));
    }
    List<BatchPart> parts = new ArrayList<>();
    PartitionChunk chunk = new PartitionChunk(partitioning);
    int first = 0;
    for (int i = 0; i < placements.size(); i++) {
      List<Partition> named = placements.get(i).named();
      // On ingestion time no change says where its row is, so a guess cannot pay for the rest.
      boolean endOfInserts =
          partitioning.byIngestionTime() && named.isEmpty() && placements.get(first).certain();
      if (endOfInserts || !chunk.take(named)) {
        parts.add(new BatchPart(first, placements.subList(first, i), chunk.partitions()));
        first = i;
        chunk = new PartitionChunk(partitioning);
        chunk.take(named);
      }
    }
    parts.add(
        new BatchPart(first, placements.subList(first, placements.size()), chunk.partitions()));
    return parts;
  }

  RowNumbers rows() {
    return RowNumbers.between(first, first + placements.size() - 1);
  }

  KeyPlacement row(int number) {
    return placements.get(number - first);
  }

  int count(Predicate<KeyPlacement> test) {
    return (int) placements.stream().filter(test).count();
  }

  List<BatchPart> halves() {
    int middle = placements.size() / 2;
    return List.of(
        new BatchPart(first, placements.subList(0, middle), named),
        new BatchPart(first + middle, placements.subList(middle, placements.size()), named));
  }
}
