package dev.lopper.support;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Part of a list. {@code next} is the cursor of the following part, and null on the last. */
public record Page<T>(List<T> items, @Nullable String next) {
  public Page {
    items = List.copyOf(items);
  }

  public static <T> Page<T> whole(List<T> items) {
    return new Page<>(items, null);
  }

  /** Builds a page from a query that fetched one item more than {@code limit}, if there was one. */
  public static <T> Page<T> of(List<T> fetched, int limit, Function<T, String> cursor) {
    if (fetched.size() <= limit) {
      return whole(fetched);
    }
    return new Page<>(fetched.subList(0, limit), cursor.apply(fetched.get(limit - 1)));
  }

  /** Cuts a page from a list that is in memory. The cursor is a position in it. */
  public static <T> Page<T> cut(List<T> all, PageRequest page) {
    int from = (int) Math.min(all.size(), Math.max(0, page.numericCursor(0)));
    int to = Math.min(all.size(), from + page.size());
    return new Page<>(all.subList(from, to), to < all.size() ? Integer.toString(to) : null);
  }

  public <R> Page<R> map(Function<T, R> mapper) {
    return new Page<>(items.stream().map(mapper).toList(), next);
  }
}
