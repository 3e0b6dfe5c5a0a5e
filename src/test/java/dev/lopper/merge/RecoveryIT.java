package dev.lopper.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import org.junit.jupiter.api.Test;

/** What happens between the end of one flush and the start of the next. */
@Slow
class RecoveryIT extends MergeTesting {
  @Test
  void anErrorAfterTheLastFlushDoesNotStayOnAnIdleTable() {
    TestTable table = table().save();
    try (ArmedFault outage =
        inject(table, Fault.of(FaultKind.UNAVAILABLE).call("tables.delete").always())) {
      table.merge(insert(1, "2026-03-01", "new"));
      table.awaitStatus(status -> status.hasNonNull("lastError"));
      assertThat(outage.fired()).isPositive();
    }
    table.awaitStatus(status -> !status.hasNonNull("lastError"));
    assertThat(bigQuery.tables(table.name)).containsExactly("orders");
    assertThat(table.merges()).hasSize(1);
  }

  @Test
  void aRepeatReadsTheOldRowOfAChangeOfKeyThatTheFirstTryQuarantined() {
    TestTable table = table().withoutIndex().save();
    table.push(
        "{'op': 'u', 'before': {'id': 1}, 'after': {'id': 2}}",
        "{'op': 'u', 'before': {'id': 3}, 'after': {'id': 4, 'status': null}}",
        update(5, "needs a second merge"));
    bigQuery.execute(
        """
        CREATE OR REPLACE TABLE %s (id INT64, created_at TIMESTAMP, status STRING NOT NULL, note STRING)
        PARTITION BY DATE(created_at) AS
        SELECT id, TIMESTAMP_SECONDS(id * 86400), 'new', CONCAT('of ', CAST(id AS STRING))
        FROM UNNEST([1, 3, 5]) AS id"""
            .formatted(table.target()));
    // The save has the new table checked for duplicates, so that the flush merges by counts.
    table.save();
    try (ArmedFault unused =
        inject(
            table, Fault.of(FaultKind.ACCESS_DENIED).call("jobs.insert").job("MERGE").after(1))) {
      table.ask("flush").held();
    }
    assertThat(table.rows("id")).as("Half applied").containsExactly("3", "5");

    bigQuery.execute("ALTER TABLE " + table.target() + " ALTER COLUMN status DROP NOT NULL");
    try (ArmedFault outage =
        inject(table, Fault.of(FaultKind.UNAVAILABLE).call("jobs.insert").job("MERGE").always())) {
      table
          .ask("resume")
          .awaitStatus(status -> outage.fired() > 0 && status.hasNonNull("lastError"));
    }
    table.ask("flush").drained();

    assertThat(table.rows("id, note")).containsExactly("2|of 1", "4|of 3", "5|of 5");
    assertThat(table.merges()).as("The interrupted repeat went on where it stopped").hasSize(2);
  }

  @Test
  void changesSentAfterASaveNeverGoToTheFormerTarget() {
    TestTable table = table().save();
    ArmedFault stall = inject(table, Fault.of(FaultKind.STALL_BEFORE).job("MERGE"));
    inject(table, Fault.of(FaultKind.ACCESS_DENIED).job("MERGE").call("jobs.get"));
    inject(table, Fault.of(FaultKind.UNAVAILABLE).call("tables.delete"));
    table.push(insert(1, "2026-03-01", "early")).ask("flush").held();
    // A new turn has dropped the staging table, and now waits for the failed flush's job.
    await().until(() -> bigQuery.tables(table.name).size() == 1);

    table.movedTo("successor").save().push(insert(2, "2026-03-01", "late")).ask("flush");
    stall.release();
    table.awaitStatus(status -> status.get("pendingChanges").asInt() == 0);
    assertThat(table.rows("status")).containsExactly("early", "late");
  }
}
