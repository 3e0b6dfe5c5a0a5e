package dev.lopper.sandbox.store;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.DuckSql;
import dev.lopper.sandbox.model.PartitionSpec;
import dev.lopper.sandbox.model.Table;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One job's change to one table. It measures only the rows that come and go. */
public final class TableWriter {
  private static final int MAX_MODIFIED = 4_000;
  private static final int ROW_BITS = 32;

  private final Session session;
  private final Table table;
  private final Partitions partitions;
  private final Map<Long, PartitionTotals> totals;
  private final Set<Long> modified = new HashSet<>();
  private long writes;
  private long addedBytes;

  public TableWriter(Session session, Table table) {
    this.session = session;
    this.table = table;
    this.partitions = new Partitions(session, table);
    Entry entry = session.catalog().get(table.id());
    this.totals = entry.partitionsByNumber();
    this.writes = entry.writes();
  }

  /** Adds the rows of a query, whose columns are {@code pt} and then the table's. */
  public long append(String query) {
    long base = ++writes << ROW_BITS;
    int width = table.fields().size();
    if (width == 0) {
      throw ApiException.invalid("Table " + table.id() + " does not have a schema");
    }
    long rows =
        session.execute(
            "INSERT INTO %s SELECT %d + row_number() OVER (), %s, %s FROM (%s) AS q(pt, %s)"
                .formatted(
                    table.storage(),
                    base,
                    Constraints.ingestionTime(table, "pt"),
                    DuckSql.join(width, i -> Constraints.conform(table.fields().get(i), "c" + i)),
                    query,
                    DuckSql.join(width, i -> "c" + i)));
    if (rows > 0) {
      List<PartitionTotals> added = partitions.measure(table.storage() + " WHERE n > " + base, 1);
      addedBytes += added.stream().mapToLong(PartitionTotals::bytes).sum();
      count(added);
    }
    return rows;
  }

  /** Removes the rows that meet a condition, of which {@code copy} holds a copy. */
  public List<Long> remove(String condition, String copy) {
    List<PartitionTotals> removed = partitions.measure(copy, -1);
    session.execute("DELETE FROM " + table.storage() + " WHERE " + condition);
    count(removed);
    return removed.stream().map(PartitionTotals::number).toList();
  }

  /** Removes every row, which no limit on partitions restricts. */
  public long truncate() {
    long rows = partitions.live().stream().mapToLong(PartitionTotals::rows).sum();
    session.execute("DELETE FROM " + table.storage());
    totals.clear();
    return rows;
  }

  /** Removes at most this many rows, those written first. */
  public long removeFirst(long limit) {
    session.execute(
        "CREATE TEMP TABLE taken AS FROM " + table.storage() + " ORDER BY n LIMIT ?", limit);
    remove("n IN (SELECT n FROM taken)", "taken");
    return session.numbers("SELECT count(*) FROM taken").get(0);
  }

  private void count(List<PartitionTotals> changes) {
    for (PartitionTotals change : changes) {
      totals.merge(change.number(), change, PartitionTotals::plus);
      modified.add(change.number());
    }
  }

  public long addedBytes() {
    return addedBytes;
  }

  /**
   * Checks the limits, drops expired partitions and saves the totals. Returns partitions modified.
   */
  public int finish() {
    if (modified.size() > MAX_MODIFIED) {
      throw ApiException.invalidQuery(
          "Too many partitions produced by query, allowed %d, query produces at least %d partitions"
              .formatted(MAX_MODIFIED, modified.size()));
    }
    return finishWithoutLimit();
  }

  /** For a change of schema, which rewrites every partition here but none in BigQuery. */
  public int finishWithoutLimit() {
    int count = table.partitioning() == null ? 0 : modified.size();
    dropExpired();
    long remaining = totals.values().stream().filter(partition -> partition.rows() > 0).count();
    if (remaining > PartitionSpec.MAX_PARTITIONS) {
      throw new ApiException(
          "resourcesExceeded",
          "Table %s will have %d partitions when the job finishes, exceeding limit %d"
              .formatted(table.id(), remaining, PartitionSpec.MAX_PARTITIONS));
    }
    Entry old = session.catalog().get(table.id());
    session
        .catalog()
        .put(table.id(), old.written(writes, totals.values(), System.currentTimeMillis()));
    return count;
  }

  private void dropExpired() {
    List<Long> expired = totals.keySet().stream().filter(partitions::hasExpired).sorted().toList();
    if (!expired.isEmpty()) {
      session.execute(
          "DELETE FROM %s WHERE %s BETWEEN 0 AND %d"
              .formatted(table.storage(), table.partitionSql(), expired.get(expired.size() - 1)));
      expired.forEach(totals::remove);
    }
  }
}
