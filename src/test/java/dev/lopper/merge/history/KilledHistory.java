package dev.lopper.merge.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.KillScenario;
import dev.lopper.testing.LopperProcess;
import dev.lopper.testing.StalledJob;
import dev.lopper.testing.TestTable;
import java.util.Random;

/** Loads into a history, killed with the sandbox before and after they take effect. */
public final class KilledHistory implements KillScenario {
  private final LopperProcess lopper;
  private final TestTable table;
  private final HistoryModel model = new HistoryModel(new Random(1), true);
  private StalledJob stall;

  public KilledHistory(LopperProcess lopper) {
    this.lopper = lopper;
    table =
        new TestTable(lopper.api(), lopper.bigQuery())
            .with("'mode': 'HISTORY', 'onTruncate': 'APPLY'")
            .save();
  }

  @Override
  public void begin(int kill) {
    Fault moment =
        kill == 0
            ? Fault.of(FaultKind.STALL_AFTER).job("MERGE")
            : Fault.of(kill == 1 ? FaultKind.STALL_BEFORE : FaultKind.STALL_AFTER)
                .job("LOAD")
                .table("orders__history");
    stall = new StalledJob(lopper, moment, table);
    table.push(model.changes(20)).ask("flush");
  }

  @Override
  public void awaitKillPoint(int kill) {
    stall.awaitReached();
  }

  @Override
  public void assertNothingLostOrDuplicated() {
    table.ask("flush").drained();
    assertThat(
            lopper
                .bigQuery()
                .lines(
                    "SELECT _lopper_op, id, status, note FROM "
                        + table.target()
                        + "__history ORDER BY _lopper_sequence"))
        .isEqualTo(model.history);
  }
}
