package dev.lopper.bigquery.sql;

import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.Type;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The query that tells whether some columns could be a table's key. */
public final class KeyCheckSql {
  /**
   * Its one row: the key's values that several rows have, the rows that have none, and the pending
   * rows that have another under the same old key.
   */
  public static final Columns RESULT =
      Columns.of(
          List.of(
              Column.of("shared_keys", Type.INT64),
              Column.of("rows_without_key", Type.INT64),
              Column.of("split_rows", Type.INT64)));

  private KeyCheckSql() {}

  /**
   * {@code pending} holds rows that are yet to be merged, with the columns of this key and of the
   * one before it. Each counts as a row of its own, unless the target has one alike in all of them.
   */
  public static String of(
      TableDefinition table, List<String> key, List<String> oldKey, @Nullable StagedJoin pending) {
    List<String> names =
        pending == null
            ? key
            : pending.staging().source().list().stream().map(Column::name).toList();
    AliasedTable stored = AliasedTable.target(table);
    List<String> keyAliases = key.stream().map(name -> "c" + names.indexOf(name)).toList();
    List<Integer> old =
        IntStream.range(0, names.size())
            .filter(i -> oldKey.stream().anyMatch(names.get(i)::equalsIgnoreCase))
            .boxed()
            .toList();
    return """
        SELECT COUNTIF(K.keyed AND K.holders > 1) AS shared_keys,
          COALESCE(SUM(IF(K.keyed, 0, K.stored_rows)), 0) AS rows_without_key,
          COALESCE(SUM(K.split_rows), 0) AS split_rows FROM (
        SELECT %1$s AS keyed, COUNTIF(R.stored_rows = 0 AND R.versions > 1) AS split_rows,
          SUM(GREATEST(R.stored_rows, 1)) AS holders, SUM(R.stored_rows) AS stored_rows FROM (
        SELECT B.*, %6$s AS versions FROM (
        SELECT %2$s, SUM(U.stored_rows) AS stored_rows FROM (
        %3$s%4$s) AS U
        GROUP BY %2$s) AS B) AS R
        GROUP BY %5$s) AS K"""
        .formatted(
            joined(keyAliases.stream(), "R.%s IS NOT NULL", " AND "),
            joined(IntStream.range(0, names.size()).boxed(), "U.c%s", ", "),
            select(names.stream().map(stored::column).toList(), 1, stored.scan(null)),
            pending == null
                ? ""
                : "\nUNION ALL\n"
                    + select(
                        names.stream().map(pending::stagedColumn).toList(),
                        0,
                        pending.stagedRows()),
            joined(keyAliases.stream(), "R.%s", ", "),
            pending == null || old.size() < oldKey.size()
                ? "1"
                : "COUNT(*) OVER (PARTITION BY " + joined(old.stream(), "B.c%s", ", ") + ")");
  }

  private static String select(List<String> values, int storedRows, String from) {
    return "SELECT %s, %d AS stored_rows FROM %s"
        .formatted(
            IntStream.range(0, values.size())
                .mapToObj(i -> values.get(i) + " AS c" + i)
                .collect(Collectors.joining(", ")),
            storedRows,
            from);
  }

  private static String joined(Stream<?> items, String format, String separator) {
    return items.map(format::formatted).collect(Collectors.joining(separator));
  }
}
