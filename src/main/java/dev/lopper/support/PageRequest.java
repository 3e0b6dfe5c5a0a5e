package dev.lopper.support;

import org.jspecify.annotations.Nullable;

/** The {@code cursor} and {@code limit} query parameters of a list. */
public record PageRequest(@Nullable String cursor, @Nullable Integer limit) {
  private static final int DEFAULT_SIZE = 100;
  private static final int LARGEST_SIZE = 1000;

  public static PageRequest first(int limit) {
    return new PageRequest(null, limit);
  }

  public int size() {
    if (limit == null) {
      return DEFAULT_SIZE;
    }
    if (limit < 1 || limit > LARGEST_SIZE) {
      throw RefusedException.invalid(
          "limit", "The limit must be between 1 and " + LARGEST_SIZE + ".");
    }
    return limit;
  }

  /** The cursor of a list that is ordered by a number, or {@code start} on the first page. */
  public long numericCursor(long start) {
    if (cursor == null || cursor.isBlank()) {
      return start;
    }
    try {
      return Long.parseLong(cursor);
    } catch (NumberFormatException e) {
      throw RefusedException.invalid(
          "cursor", "Pass the 'next' value of the previous page as the cursor.");
    }
  }
}
