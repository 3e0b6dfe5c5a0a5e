package dev.lopper.sandbox.job;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.DuckSql;
import dev.lopper.sandbox.model.PartitionSpec;
import dev.lopper.sandbox.model.Table;
import dev.lopper.sandbox.plan.MergePlan;
import dev.lopper.sandbox.store.Session;
import dev.lopper.sandbox.store.TableWriter;
import dev.lopper.sandbox.syntax.Statement.Action;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Carries out a {@link MergePlan}. An update removes the old row and adds the new one. */
record MergeRun(Session session, MergePlan plan, RunOptions options) {

  DmlOutcome run() {
    Table table = plan.target().table();
    plan.matching().forEach(session::execute);
    if (options.dropsWrites()) {
      session.execute(
          "DELETE FROM hit WHERE rowid NOT IN (SELECT rowid FROM hit WHERE clause IS NOT NULL ORDER BY sn, n LIMIT ?)",
          options.rowLimit());
    }
    Hits hits = hits(table);
    if (hits.ambiguous() && plan.actions().contains(Action.UPDATE)) {
      throw ApiException.invalidQuery(
          "UPDATE/MERGE must match at most one source row for each target row");
    }
    long inserted = hits.count(Action.INSERT);
    long updated = hits.count(Action.UPDATE);
    long deleted = hits.count(Action.DELETE);
    if (inserted + updated + deleted == 0) {
      return new DmlOutcome(0, 0, 0, Set.of(), 0);
    }
    String isTaken =
        updated + deleted == 0
            ? "false"
            : hits.bounds() + " AND n IN (SELECT n FROM hit WHERE clause IS NOT NULL)";
    session.execute("CREATE TEMP TABLE taken AS FROM " + table.storage() + " WHERE " + isTaken);
    long uncounted =
        options.countsUnchanged()
            ? 0
            : plan.unchanged().stream().mapToLong(sql -> session.numbers(sql).get(0)).sum();
    TableWriter writer = new TableWriter(session, table);
    // New rows come first, so that a subquery among their values sees the table as it was.
    if (inserted + updated > 0) {
      writer.append(plan.newRows());
    }
    Set<Long> rewritten =
        updated + deleted == 0 ? Set.of() : Set.copyOf(writer.remove(isTaken, "taken"));
    return new DmlOutcome(inserted, updated - uncounted, deleted, rewritten, writer.finish());
  }

  /**
   * @param ambiguous whether a clause took a target row that several source rows match
   * @param bounds holds for every target row taken, and lets DuckDB skip most of a large table
   */
  private record Hits(boolean ambiguous, String bounds, Map<Action, Long> counts) {
    long count(Action action) {
      return counts.getOrDefault(action, 0L);
    }
  }

  private Hits hits(Table table) {
    List<Action> actions = plan.actions();
    PartitionSpec partitioning = table.partitioning();
    String sql =
        """
        SELECT bool_or(n IS NOT NULL AND sources > 1),
          concat('n BETWEEN ', min(n), ' AND ', max(n), CASE WHEN count(p) = count(n) THEN
            concat(' AND %s BETWEEN ''', min(p), ''' AND ''', max(p), '''') END), %s
        FROM (SELECT min(n) AS n, min(p) AS p, min(clause) AS clause, count(*) AS sources
          FROM hit GROUP BY coalesce(hit.n, -sn))
        WHERE clause IS NOT NULL"""
            .formatted(
                partitioning == null ? "pt" : partitioning.storageColumn(),
                DuckSql.join(actions.size(), i -> "count_if(clause = " + i + ")"));
    return session
        .query(
            sql,
            row -> {
              Map<Action, Long> counts = new EnumMap<>(Action.class);
              for (int i = 0; i < actions.size(); i++) {
                counts.merge(actions.get(i), row.getLong(i + 3), Long::sum);
              }
              return new Hits(row.getBoolean(1), row.getString(2), counts);
            })
        .get(0);
  }
}
