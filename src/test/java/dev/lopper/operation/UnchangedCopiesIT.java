package dev.lopper.operation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Operations where BigQuery does not count an updated row whose values stay the same. */
@Slow
class UnchangedCopiesIT extends SourcedIT {
  @Test
  void aBackfillARepairAndAMigrationEndWithTheSourcesRows() {
    TestTable orders = source.orders(6, 3);
    source.run(orders, "ALTER TABLE $T ADD code text; UPDATE $T SET code = '7' WHERE id = 1");
    try (ArmedFault fault = inject(Fault.of(FaultKind.UNCOUNTED_UNCHANGED_ROWS).always(), orders)) {
      replicate(orders);
      for (String action : List.of("repair", "backfill")) {
        atTarget("DELETE FROM $T WHERE id = 2");
        atTarget("INSERT INTO $T SELECT * FROM $T WHERE id = 3");
        atTarget("UPDATE $T SET status = 'wrong' WHERE id = 4");
        operations.verify("{}");
        operations.run(action, "{}");
        assertThat(SourceDatabase.copiedRows(table)).as(action).isEqualTo(source.rows(table));
      }

      // The new column stays NULL in most rows.
      atSource(
          "ALTER TABLE $T ALTER code TYPE int USING code::int; UPDATE $T SET status = 'paid' WHERE id = 5");
      source.awaitEqual(table);
      await()
          .untilAsserted(
              () -> assertThat(operations.all().findValuesAsString("state")).containsOnly("DONE"));
      assertThat(operations.all().findValuesAsString("kind")).contains("MIGRATION");
      assertThat(table.rows("SUM(code)")).containsExactly("7");
      assertThat(fault.fired()).isPositive();
    }
  }
}
