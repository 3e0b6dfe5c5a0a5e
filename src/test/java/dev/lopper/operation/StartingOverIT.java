package dev.lopper.operation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.table.HoldCause;
import dev.lopper.table.Holds;
import dev.lopper.table.Tables;
import dev.lopper.testing.Slow;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.simple.JdbcClient;

@Slow
class StartingOverIT extends SourcedIT {
  @Autowired private Holds holds;
  @Autowired private Tables tables;
  @Autowired private JdbcClient jdbc;

  @Test
  void aBackfillThatKeepsStartingOverIsHeldUntilItsTableIsResumed() {
    replicate(source.orders(3, 1));
    Fault stall = Fault.of(FaultKind.STALL_AFTER).job("LOAD");
    List<ArmedFault> stalls = Stream.generate(() -> inject(stall, table)).limit(3).toList();
    operations.start("backfill", "");
    for (ArmedFault loaded : stalls) {
      skipWaitsUntil(() -> loaded.fired() == 1);
      bigQuery.tables(table.name).stream()
          .filter(name -> name.startsWith("_lopper_"))
          .forEach(name -> bigQuery.dropTable(table.name, name));
      loaded.release();
    }

    await().until(() -> holds.has(tables.get(table.name).id(), HoldCause.REPEATED_FAILURE));
    assertThat(operations.awaitState(operations.newest(), "HELD").get("error").asString())
        .contains("3 times");
    table.ask("resume");
    skipWaitsUntil(() -> !table.status().hasNonNull("operation"));
    operations.awaitState(operations.newest(), "DONE");
    source.awaitEqual(table);
  }

  /** A new start after a failed new start waits ten minutes. */
  private void skipWaitsUntil(Callable<Boolean> condition) {
    await()
        .until(
            () -> {
              jdbc.sql("UPDATE operation SET due_at = now() WHERE id = ? AND error IS NOT NULL")
                  .param(operations.newest())
                  .update();
              return condition.call();
            });
  }
}
