package dev.lopper.merge;

import static dev.lopper.testing.TestTable.kinds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lopper.run.JobJournal;
import dev.lopper.run.Runs;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Jobs that take long keep no other table waiting, and show on their own. */
@Slow
class SlowJobsIT extends MergeTesting {
  private static final String DAY = "2026-03-01";
  private static final int OPERATIONS = 5;

  @Autowired private JdbcClient jdbc;
  @Autowired private Runs runs;

  @Value("${db-scheduler.threads}")
  private int threads;

  @Test
  void withMoreStalledJobsThanThreadsNoneHoldsOneAndAnotherTableIsFlushed() {
    String dataset = uniqueName();
    List<TestTable> tables =
        IntStream.range(0, threads + 1 + OPERATIONS)
            .mapToObj(i -> table().with("'dataset': '%s', 'table': 't%d'".formatted(dataset, i)))
            .map(TestTable::save)
            .toList();
    List<TestTable> verified = tables.subList(0, OPERATIONS);
    List<TestTable> flushed = tables.subList(OPERATIONS, tables.size());
    Fault stall = Fault.of(FaultKind.STALL_BEFORE).dataset(dataset).job("QUERY").always();

    try (ArmedFault stalled = sandbox.faults().inject(stall)) {
      verified.forEach(table -> table.ask("verify"));
      flushed.forEach(table -> table.push(insert(1, DAY, "slow")).ask("flush"));
      await().until(() -> stalled.fired() == tables.size());
      await().until(() -> turnsOfTablesIn(dataset) == 0);

      TestTable other = table().save();
      other.merge(insert(1, DAY, "quick"));
      assertThat(other.rows("status")).containsExactly("quick");
      assertThat(turnsOfTablesIn(dataset)).isZero();
    }

    flushed.forEach(table -> assertThat(kinds(table.drained())).containsExactly("LOAD", "MERGE"));
    verified.forEach(table -> table.awaitStatus(status -> !status.hasNonNull("operation")));
    assertThat(bigQuery.lines("SELECT status FROM " + dataset + ".t" + OPERATIONS))
        .containsExactly("slow");
  }

  @Test
  void aWaitingFlushGoesOnWhenAStalledReplicaRecordsTheEndOfItsJob() {
    TestTable table = table().save();
    String pollAt =
        "UPDATE open_job SET poll_at = ?::timestamptz WHERE target LIKE ? AND poll_at IS NOT NULL";
    String target = "%" + table.name + "%";
    try (ArmedFault unused = inject(table, Fault.of(FaultKind.STALL_BEFORE).job("MERGE"))) {
      table.push(insert(1, DAY, "new")).ask("flush");
      await().until(() -> jdbc.sql(pollAt).params("infinity", target).update() == 1);
    }

    JobJournal ofStalledReplica = runs.journal(runs.get(table.merges().at("/0/id").asLong()));
    ofStalledReplica.execute("2", ofStalledReplica.recorded("2").orElseThrow().statement());
    jdbc.sql(pollAt).params("now", target).update();

    assertThat(kinds(table.drained())).containsExactly("LOAD", "MERGE");
  }

  private long turnsOfTablesIn(String dataset) {
    return jdbc.sql(
            """
            SELECT count(*) FROM replicated_table t LEFT JOIN operation o ON o.table_id = t.id
            JOIN scheduled_tasks ON (task_name, task_instance)
                IN (('flush', t.id::text), ('operation', o.id::text))
            WHERE t.dataset = ?
            """)
        .param(dataset)
        .query(Long.class)
        .single();
  }
}
