package dev.lopper.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.KillScenario;
import dev.lopper.testing.LopperProcess;
import dev.lopper.testing.StalledJob;
import dev.lopper.testing.TestTable;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Lopper is killed while it loads a live view, and before and after the MERGE of those changes. */
public final class KilledLiveView implements KillScenario {
  private static final List<Fault> MOMENTS =
      List.of(
          Fault.of(FaultKind.STALL_AFTER).job("LOAD").containing("_lopper_recent_"),
          Fault.of(FaultKind.STALL_BEFORE).job("MERGE"),
          Fault.of(FaultKind.STALL_AFTER).job("MERGE"));
  private static final String TOTALS = "COUNT(*), COUNT(DISTINCT id), COUNTIF(status = 'moved')";

  private final LopperProcess lopper;
  private final TestTable table;
  private StalledJob stall;

  public KilledLiveView(LopperProcess lopper) {
    this.lopper = lopper;
    table = new TestTable(lopper.api(), lopper.bigQuery()).with("'liveView': {}").save();
    table.merge(changes(0, 200, id -> MergeTesting.insert(id, "2025-01-05", "new")));
    table.show(changes(100, 150, MergeTesting::delete));
    table.push(changes(0, 100, id -> MergeTesting.update(id, "2025-08-20", "moved")));
  }

  private static String[] changes(int from, int to, IntFunction<String> change) {
    return IntStream.range(from, to).mapToObj(change).toArray(String[]::new);
  }

  @Override
  public void begin(int kill) {
    stall = new StalledJob(lopper, MOMENTS.get(kill), table);
    table.ask(kill == 0 ? "live-view/refresh" : "flush");
  }

  @Override
  public void awaitKillPoint(int kill) {
    stall.awaitReached();
    assertThat(table.liveRows(TOTALS)).containsExactly("150|150|100");
  }

  @Override
  public void assertNothingLostOrDuplicated() {
    table.drained();
    assertThat(table.rows(TOTALS)).containsExactly("150|150|100").isEqualTo(table.liveRows(TOTALS));
  }
}
