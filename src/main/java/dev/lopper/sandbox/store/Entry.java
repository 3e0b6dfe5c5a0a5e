package dev.lopper.sandbox.store;

import dev.lopper.sandbox.model.Table;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What the catalog holds of a table. A dataset has only a resource.
 *
 * @param storage the name of the DuckDB table
 * @param writes how many times rows were added, from which their numbers are made
 * @param partitions those that hold rows, in order
 */
record Entry(
    String storage,
    String resource,
    long expiresAt,
    long modifiedAt,
    long writes,
    List<PartitionTotals> partitions) {

  static Entry ofDataset(String resource) {
    return new Entry("", resource, Long.MAX_VALUE, 0, 0, List.of());
  }

  static Entry ofEmpty(Table table, long now) {
    return new Entry(
        table.storage(), table.resource().toString(), table.expiresAt(), now, 0, List.of());
  }

  Entry redefined(Table table, long now) {
    return new Entry(
        storage, table.resource().toString(), table.expiresAt(), now, writes, partitions);
  }

  Entry written(long allWrites, Collection<PartitionTotals> totals, long now) {
    List<PartitionTotals> holdingRows =
        totals.stream()
            .filter(partition -> partition.rows() > 0)
            .sorted(Comparator.comparingLong(PartitionTotals::number))
            .toList();
    return new Entry(storage, resource, expiresAt, now, allWrites, holdingRows);
  }

  boolean hasExpired() {
    return expiresAt <= System.currentTimeMillis();
  }

  Map<Long, PartitionTotals> partitionsByNumber() {
    Map<Long, PartitionTotals> byNumber = new HashMap<>();
    partitions.forEach(partition -> byNumber.put(partition.number(), partition));
    return byNumber;
  }
}
