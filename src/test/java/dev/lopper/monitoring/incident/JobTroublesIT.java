package dev.lopper.monitoring.incident;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Page;
import dev.lopper.monitoring.Attention;
import dev.lopper.monitoring.TableSummaries;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.table.Tables;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Slow and failing jobs in a table's status, its page, the overview and the webhook's incidents.
 */
@Slow
class JobTroublesIT extends LopperIT {
  private static final String CHANGE =
      "{'op': 'upsert', 'after': {'id': 1, 'created_at': '2026-10-01T09:00:00Z'}}";

  @Autowired private AlertEvaluator troubles;
  @Autowired private TableSummaries summaries;
  @Autowired private Tables tables;
  @Autowired private JdbcClient jdbc;
  private TestTable table;

  @BeforeEach
  void addTable() {
    table = new TestTable(api, bigQuery).save();
  }

  @Test
  void aJobShowsWhileItRunsFarLongerThanItsTablesUsually() {
    TestTable usuallySlow = new TestTable(api, bigQuery).save();
    List.of(table, usuallySlow).forEach(each -> each.merge(CHANGE));
    jdbc.sql("UPDATE job SET duration_millis = 60000 WHERE sql LIKE ?")
        .param("%" + usuallySlow.name + "%")
        .update();

    try (ArmedFault unused = stall(usuallySlow);
        ArmedFault unusedToo = stall(table)) {
      backdateWait(usuallySlow.push(CHANGE).ask("flush"));
      backdateWait(table.push(CHANGE).ask("flush"));
      await().until(() -> table.alerts().contains("SLOW_JOB"));

      assertThat(usuallySlow.alerts()).isEmpty();
      assertThat(attention()).isEqualTo(Attention.ALERT);
      assertThat(incidents()).containsExactly("SLOW_JOB");
      Page page = browser.open("/tables/" + table.name);
      assertThat(page.locator("main"))
          .containsText(table.merges().at("/0/jobs/1/jobId").asString() + " is running unusually");
      browser.screenshot("table-slow-job");
    }

    table.drained();
    await().until(() -> table.alerts().isEmpty());
  }

  @Test
  void aDeletedTablesJobThatWillNotEndShowsOnTheTableThatWaitsForIt() {
    try (ArmedFault unused = stall(table);
        ArmedFault denied = inject(table, Fault.of(FaultKind.ACCESS_DENIED).call("jobs.cancel"))) {
      backdateWait(table.push(CHANGE).ask("flush"));
      api.delete(table.route() + "?force=true").expect(204);
      table.save();

      await().until(() -> table.alerts().contains("SLOW_JOB") && denied.fired() > 0);
      assertThat(table.status().at("/alerts/0/message").asString()).contains("is cancelling");
    }
  }

  @Test
  void aTableThatFailsAgainAndAgainIsAnIncidentUntilItSucceeds() {
    try (ArmedFault unused = inject(table, Fault.of(FaultKind.JOB_BACKEND_ERROR).job("MERGE"))) {
      table.push(CHANGE).ask("flush").awaitStatus(status -> status.hasNonNull("lastError"));
      assertThat(incidents()).isEmpty();
      await().until(() -> table.ask("flush").merges().at("/0/jobs").size() > 7);

      assertThat(attention()).isEqualTo(Attention.FAILING);
      assertThat(incidents()).containsExactly("FAILING");
    }
    await().until(() -> table.ask("flush").status().get("pendingChanges").asInt() == 0);
    assertThat(incidents()).isEmpty();
  }

  private ArmedFault stall(TestTable on) {
    return inject(on, Fault.of(FaultKind.STALL_BEFORE).job("MERGE"));
  }

  private ArmedFault inject(TestTable on, Fault fault) {
    return sandbox.faults().inject(fault.dataset(on.name).always());
  }

  private void backdateWait(TestTable waiting) {
    String sql =
        "UPDATE open_job SET waiting_since = now() - interval '2 minutes'"
            + " WHERE target LIKE ? AND writes AND poll_at IS NOT NULL";
    await().until(() -> jdbc.sql(sql).param("%" + waiting.name + "%").update() == 1);
  }

  private Attention attention() {
    return summaries.of(tables.get(table.name)).attention();
  }

  private List<String> incidents() {
    return troubles.now().stream()
        .filter(trouble -> trouble.name().equals(table.name))
        .map(AlertCondition::kind)
        .toList();
  }
}
