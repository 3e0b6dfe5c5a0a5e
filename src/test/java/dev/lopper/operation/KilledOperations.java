package dev.lopper.operation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.KillScenario;
import dev.lopper.testing.LopperProcess;
import dev.lopper.testing.StalledJob;
import dev.lopper.testing.TestTable;
import java.util.ArrayList;
import java.util.List;

/** Two backfills and two repartitions, killed in mid-load, mid-write, mid-copy and mid-swap. */
public final class KilledOperations implements KillScenario {
  /** What LOPPER_BACKFILL_CHUNK_ROWS must be. */
  public static final String CHUNK_ROWS = "100";

  private final LopperProcess lopper;
  private final List<StalledJob> stalls = new ArrayList<>();
  private SourceDatabase source;
  private TestTable loading;
  private TestTable writing;
  private List<TestTable> moved;

  public KilledOperations(LopperProcess lopper) {
    this.lopper = lopper;
  }

  private void stall(Fault moment, TestTable table) {
    stalls.add(new StalledJob(lopper, moment, table));
  }

  private TestTable repartitionedUpTo(Fault moment) {
    TestTable table = new TestTable(lopper.api(), lopper.bigQuery()).save();
    lopper
        .bigQuery()
        .execute(
            "INSERT INTO %s (id, created_at) VALUES (1, '2025-01-05')".formatted(table.target()));
    stall(moment, table);
    new TableOperations(lopper.api(), table.route())
        .start("repartition", "{'granularity': 'MONTHLY'}");
    return table.push("{'op': 'update', 'after': {'id': 1, 'status': 'paid'}}");
  }

  private List<String> jobsOnceDone(TestTable table) {
    TableOperations operations = new TableOperations(lopper.api(), table.route());
    return operations.jobKinds(operations.awaitState(operations.newest(), "DONE"));
  }

  private void change(TestTable table) {
    source.run(table, "UPDATE $T SET created_at = '2026-01-01Z' WHERE id IN (1, 300)");
    source.run(table, "INSERT INTO $T VALUES (400, '2025-01-01Z', 'new', '')");
    source.run(table, "UPDATE $T SET created_at = '2025-06-01Z' WHERE id = 400");
    source.run(table, "DELETE FROM $T WHERE id IN (2, 301)");
  }

  @Override
  public void begin(int kill) {
    if (kill < LAST_KILL) {
      return;
    }
    source = new SourceDatabase(lopper.api(), lopper.bigQuery());
    loading = source.orders(350, 20);
    writing = source.orders(50, 20);
    stall(Fault.of(FaultKind.STALL_AFTER).job("LOAD").after(1), loading);
    stall(Fault.of(FaultKind.STALL_AFTER).job("INSERT"), writing);
    loading.save();
    writing.save();
    moved =
        List.of(
            repartitionedUpTo(Fault.of(FaultKind.STALL_AFTER).job("INSERT")),
            repartitionedUpTo(Fault.of(FaultKind.STALL_AFTER).containing("RENAME")));
  }

  @Override
  public void awaitKillPoint(int kill) {
    stalls.forEach(StalledJob::awaitReached);
  }

  @Override
  public void whileDown(int kill) {
    if (kill == LAST_KILL) {
      change(loading);
      change(writing);
    }
  }

  @Override
  public void assertNothingLostOrDuplicated() {
    assertThat(jobsOnceDone(loading))
        .containsExactly("LOAD", "LOAD", "LOAD", "LOAD", "COUNT", "INSERT");
    assertThat(jobsOnceDone(writing)).containsExactly("LOAD", "INSERT");
    for (TestTable table : moved) {
      assertThat(jobsOnceDone(table))
          .containsExactly("COUNT", "COPY", "VERIFY", "RENAME", "RENAME");
      table.ask("flush").drained();
      assertThat(table.rows("id, status")).containsExactly("1|paid");
      assertThat(table.alerts()).isEmpty();
    }
    for (TestTable table : List.of(loading, writing)) {
      source.awaitEqual(table);
      assertThat(table.alerts()).isEmpty();
    }
  }

  @Override
  public void close() {
    if (source != null) {
      source.close();
    }
  }
}
