package dev.lopper.bigquery.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Some of a staging table's rows: those from {@code first} to {@code last} but the skipped. */
public record RowNumbers(int first, int last, List<Integer> skipped) {
  /** Keeps a statement far below the limit on its length. */
  private static final int MAX_SKIPPED = 20_000;

  public RowNumbers {
    skipped = List.copyOf(skipped);
  }

  public static RowNumbers between(int first, int last) {
    return new RowNumbers(first, last, List.of());
  }

  /** The same rows, in as few statements as can list the skipped ones, given in order. */
  public List<RowNumbers> without(List<Integer> numbers) {
    List<RowNumbers> pieces = new ArrayList<>();
    int start = first;
    for (int from = 0; start <= last; from += MAX_SKIPPED) {
      int to = Math.min(numbers.size(), from + MAX_SKIPPED);
      int end = to == numbers.size() ? last : numbers.get(to - 1);
      pieces.add(new RowNumbers(start, end, numbers.subList(from, to)));
      start = end + 1;
    }
    return pieces;
  }

  String condition(String column) {
    String range = column + " BETWEEN " + first + " AND " + last;
    return skipped.isEmpty()
        ? range
        : skipped.stream()
            .map(String::valueOf)
            .collect(Collectors.joining(", ", range + " AND " + column + " NOT IN (", ")"));
  }
}
