package dev.lopper.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.KillScenario;
import dev.lopper.testing.LopperProcess;
import dev.lopper.testing.StalledJob;
import dev.lopper.testing.TestTable;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** One flush in local mode, killed with its sandbox at three moments. */
public final class KilledFlush implements KillScenario {
  private static final Fault LOADED = Fault.of(FaultKind.STALL_AFTER).job("LOAD");
  private static final Fault MERGED = Fault.of(FaultKind.STALL_AFTER).job("MERGE");
  private static final Fault QUEUED = Fault.of(FaultKind.STALL_BEFORE).job("MERGE");

  private final List<Fault> moments;

  private final LopperProcess lopper;
  private final TestTable table;
  private StalledJob stall;

  /** Without the key index, the flush has a look-up and a second MERGE. */
  public KilledFlush(LopperProcess lopper, boolean keyIndex) {
    this.moments = keyIndex ? List.of(LOADED, QUEUED, MERGED) : List.of(LOADED, MERGED, QUEUED);
    this.lopper = lopper;
    table = new TestTable(lopper.api(), lopper.bigQuery()).with("'keyIndex': " + keyIndex).save();
    table.merge(changes(0, 200, id -> MergeTesting.insert(id, "2025-01-05", "new")));
    table
        .push(changes(0, 100, id -> MergeTesting.update(id, "2025-08-20", "moved")))
        .push(changes(100, 150, MergeTesting::delete));
    pushTheInserts();
  }

  private static String[] changes(int from, int to, IntFunction<String> change) {
    return IntStream.range(from, to).mapToObj(change).toArray(String[]::new);
  }

  private void pushTheInserts() {
    String[] inserts = changes(200, 350, id -> MergeTesting.insert(id, "2025-08-20", "new"));
    lopper
        .api()
        .withHeader("Idempotency-Key", "the-inserts")
        .post(table.route() + "/changes", String.join("\n", inserts).replace('\'', '"'))
        .expect(202);
  }

  @Override
  public void begin(int kill) {
    stall = new StalledJob(lopper, moments.get(kill), table);
    table.ask("flush");
  }

  @Override
  public void awaitKillPoint(int kill) {
    stall.awaitReached();
  }

  @Override
  public void assertNothingLostOrDuplicated() {
    pushTheInserts();
    table.drained();

    assertThat(table.rows("COUNT(*), COUNT(DISTINCT id), COUNTIF(status = 'moved')"))
        .containsExactly("300|300|100");
    assertThat(table.merges()).hasSize(2);
    assertThat(table.merges().get(0).get("inserted").asInt()).isEqualTo(150);
    assertThat(table.alerts()).isEmpty();
    await()
        .untilAsserted(
            () -> assertThat(lopper.bigQuery().tables(table.name)).containsExactly("orders"));
  }
}
