package dev.lopper.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.insight.cost.Costs;
import dev.lopper.source.Connectors;
import dev.lopper.support.PageRequest;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.Tables;
import dev.lopper.testing.LopperIT;
import java.sql.Statement;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.annotation.Transactional;

/** Its thousand tables are rolled back, so the worker and other tests never see them. */
@Transactional
class TableSummariesIT extends LopperIT {
  private final String prefix = uniqueName();
  private final AtomicInteger queries = new AtomicInteger();
  @Autowired private Connectors connectors;
  @Autowired private DataSource dataSource;
  @Autowired private JdbcTemplate jdbc;
  @Autowired private Costs costs;
  @Autowired private Tables tables;
  @Autowired private TableStatuses statuses;
  private TableSummaries summaries;

  @BeforeEach
  void addAThousandTables() {
    jdbc.execute(
        """
        WITH made AS (
          INSERT INTO replicated_table (version, name, destination, dataset, table_name,
              use_merge_predicate, flush_seconds, other_settings)
          SELECT 0, '%s-' || n, 'sandbox', 'many', n, false, 300,
              '{"primaryKey": ["id"], "columns": [], "excludedColumns": [], "clustering": []}'
          FROM generate_series(1, 1000) n RETURNING id, table_name::int AS n),
        states AS (
          INSERT INTO table_state (table_id, paused, last_error, last_seen)
          SELECT id, n = 500, CASE WHEN n = 800 THEN 'Broken' END, '{}' FROM made),
        holds AS (
          INSERT INTO table_hold SELECT id, 'REPEATED_FAILURE', 'Broken', now() FROM made WHERE n = 900),
        inboxes AS (INSERT INTO inbox (table_id, pending_changes) SELECT id, n FROM made),
        segments AS (
          INSERT INTO segment (table_id, number, changes, raw_bytes, heap_bytes, accepted_at, body)
          SELECT id, 1, 1, 1, 1, now() - n * interval '1 minute', ''
          FROM made WHERE n IN (5, 500, 700)),
        alerts AS (
          INSERT INTO table_alert SELECT id, 'NOT_PRUNED', '', now() FROM made WHERE n = 600)
        INSERT INTO run (uuid, table_id, kind, destination, job_project, modelled, state,
            started_at, bytes_billed)
        SELECT gen_random_uuid(), id, 'FLUSH', 'sandbox', 'sandbox', true, 'DONE',
            now() - hours * interval '1 hour', n * 2 ^ 40
        FROM made, unnest(ARRAY[22, 24]) hours WHERE n <= 2"""
            .formatted(prefix));
    JdbcTemplate counting =
        new JdbcTemplate(dataSource) {
          @Override
          protected void applyStatementSettings(Statement statement) {
            queries.incrementAndGet();
          }
        };
    summaries =
        new TableSummaries(JdbcClient.create(counting), costs, Clock.systemUTC(), connectors);
  }

  @Test
  void theMostUrgentComeFirstAndNeitherAPauseNorAShortWaitIsLateness() {
    Overview overview = first(5, Overview.Sort.ATTENTION, false);

    assertThat(queries).as("Queries besides that of the costs").hasValue(2);
    assertThat(overview.items())
        .extracting(table -> table.table() + " " + table.attention())
        .containsExactly("900 HELD", "800 FAILING", "700 LATE", "600 ALERT", "1 null");
    assertThat(overview.totals().tables()).isEqualTo(1000);
    assertThat(overview.totals().needingAttention()).isEqualTo(4);
  }

  @Test
  void costCoversTheLastDayAndEachSortPutsTheWorstFirst() {
    assertThat(first(3, Overview.Sort.COST, false).items())
        .extracting(table -> table.cost().dollars())
        .containsExactly(12.5, 6.25, 0.0);
    assertThat(first(3, Overview.Sort.FRESHNESS, false).items())
        .extracting(TableSummary::table)
        .containsExactly("700", "500", "5");
    assertThat(first(2, Overview.Sort.BACKLOG, true).items())
        .extracting(TableSummary::pendingChanges)
        .containsExactly(1L, 2L);
  }

  @Test
  void aChangeThatIsBeingRetriedIsPendingAsInTheStatus() {
    ReplicatedTable table = tables.get(prefix + "-600");
    jdbc.update(
        "INSERT INTO quarantined_change (table_id, message, reason, quarantined_at, asked)"
            + " SELECT ?, '', '', now(), unnest(ARRAY['RETRY', 'DISCARD', NULL])",
        table.id());

    TableSummary summary = summaries.of(table);
    TableStatus status = statuses.of(table);

    assertThat(summary.pendingChanges()).isEqualTo(status.pendingChanges()).isEqualTo(601);
    assertThat(summary.quarantinedChanges()).isEqualTo(status.quarantinedChanges()).isOne();
    assertThat(summary.alerts()).isEqualTo(status.alerts()).hasSize(1);
  }

  @Test
  void pagesHoldEveryTableOnce() {
    List<TableSummary> all = summaries.all();
    List<TableSummary> seen = new ArrayList<>();
    String cursor = null;
    do {
      Overview page =
          Overview.of(all, prefix, Overview.Sort.BYTES, false, new PageRequest(cursor, 300));
      seen.addAll(page.items());
      cursor = page.next();
    } while (cursor != null);

    assertThat(seen).hasSize(1000).doesNotHaveDuplicates();
  }

  private Overview first(int count, Overview.Sort sort, boolean reverse) {
    return Overview.of(summaries.all(), "MANY " + prefix, sort, reverse, PageRequest.first(count));
  }
}
