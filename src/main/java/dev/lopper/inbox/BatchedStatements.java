package dev.lopper.inbox;

import java.util.List;
import java.util.function.Function;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Runs one statement for each of many items, with few of their parameters in memory at a time. */
final class BatchedStatements {
  static final int PAGE = 500;

  private BatchedStatements() {}

  static <T> void forEach(
      JdbcClient jdbc, String sql, List<T> items, Function<T, List<?>> parameters) {
    for (int from = 0; from < items.size(); from += PAGE) {
      JdbcClient.BatchSpec batch = jdbc.sql(sql).batch();
      for (T item : items.subList(from, Math.min(from + PAGE, items.size()))) {
        batch.entry(parameters.apply(item));
      }
      batch.update();
    }
  }
}
