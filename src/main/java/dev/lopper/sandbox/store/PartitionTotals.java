package dev.lopper.sandbox.store;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One partition's totals: its rows, and the logical bytes of each column. */
public record PartitionTotals(long number, long rows, List<Long> columnBytes, long modifiedAt) {

  static PartitionTotals empty(long number) {
    return new PartitionTotals(number, 0, List.of(), 0);
  }

  /** The reverse of {@link #text}. */
  static PartitionTotals parse(String text) {
    List<Long> all = Arrays.stream(text.split(" ", -1)).map(Long::valueOf).toList();
    return new PartitionTotals(all.get(0), all.get(1), all.subList(3, all.size()), all.get(2));
  }

  String text() {
    return Stream.concat(Stream.of(number, rows, modifiedAt), columnBytes.stream())
        .map(String::valueOf)
        .collect(joining(" "));
  }

  public long bytes() {
    return bytes(column -> true);
  }

  public long bytes(IntPredicate columns) {
    return IntStream.range(0, columnBytes.size()).filter(columns).mapToLong(columnBytes::get).sum();
  }

  /** A column added since the last write has no total yet. */
  private long bytesOf(int column) {
    return column < columnBytes.size() ? columnBytes.get(column) : 0;
  }

  PartitionTotals plus(PartitionTotals change) {
    List<Long> sums =
        IntStream.range(0, change.columnBytes.size())
            .mapToObj(i -> bytesOf(i) + change.bytesOf(i))
            .toList();
    // Google says that a deletion may not move a partition's time.
    return new PartitionTotals(
        number, rows + change.rows, sums, change.rows > 0 ? change.modifiedAt : modifiedAt);
  }
}
