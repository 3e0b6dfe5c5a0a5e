package dev.lopper.monitoring;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingLong;
import static java.util.Comparator.naturalOrder;
import static java.util.Comparator.nullsFirst;
import static java.util.Comparator.nullsLast;
import static java.util.Comparator.reverseOrder;

import dev.lopper.insight.cost.Cost;
import dev.lopper.support.Page;
import dev.lopper.support.PageRequest;
import dev.lopper.support.Texts;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A part of the list of tables, and totals over every table that matched.
 *
 * @param next the cursor of the following part, and null on the last
 */
public record Overview(List<TableSummary> items, @Nullable String next, Totals totals) {
  /** Sums over tables. */
  public record Totals(
      int tables, long needingAttention, long withoutPredicate, long pendingChanges, Cost cost) {
    static Totals of(List<TableSummary> tables) {
      return new Totals(
          tables.size(),
          tables.stream().filter(table -> table.attention() != null).count(),
          tables.stream().filter(table -> !table.mergePredicate()).count(),
          tables.stream().mapToLong(TableSummary::pendingChanges).sum(),
          tables.stream().map(TableSummary::cost).reduce(Cost.NONE, Cost::plus));
    }
  }

  /** Each but {@code NAME} puts the worst first. */
  public enum Sort {
    ATTENTION,
    NAME,
    FRESHNESS,
    BACKLOG,
    BYTES,
    COST;

    private Comparator<TableSummary> order() {
      return switch (this) {
        case ATTENTION -> comparing(TableSummary::attention, nullsLast(naturalOrder()));
        case NAME -> comparing(TableSummary::name, String.CASE_INSENSITIVE_ORDER);
        case FRESHNESS ->
            comparing(TableSummary::upToDate)
                .thenComparing(
                    table -> table.upToDate() ? null : table.syncedThrough(),
                    nullsFirst(naturalOrder()));
        case BACKLOG -> comparingLong(TableSummary::pendingChanges).reversed();
        case BYTES -> comparing(TableSummary::lastMergeBytesProcessed, nullsLast(reverseOrder()));
        case COST -> comparingDouble((TableSummary table) -> table.cost().dollars()).reversed();
      };
    }
  }

  /** Keeps the tables whose names hold every word of the search, in any letter case. */
  public static Overview of(
      List<TableSummary> all, String search, Sort sort, boolean reverse, PageRequest page) {
    List<String> words = Arrays.asList(search.toLowerCase(Locale.ROOT).strip().split("\\s+", -1));
    Comparator<TableSummary> order =
        sort.order().thenComparing(Sort.NAME.order()).thenComparing(TableSummary::name);
    List<TableSummary> matching =
        all.stream()
            .filter(table -> search.isBlank() || words.stream().allMatch(names(table)::contains))
            .sorted(reverse ? order.reversed() : order)
            .toList();
    Page<TableSummary> part = Page.cut(matching, page);
    return new Overview(part.items(), part.next(), Totals.of(matching));
  }

  private static String names(TableSummary table) {
    return String.join(
            " ",
            table.name(),
            table.destination(),
            table.dataset() + "." + table.table(),
            Texts.orEmpty(table.source()))
        .toLowerCase(Locale.ROOT);
  }
}
