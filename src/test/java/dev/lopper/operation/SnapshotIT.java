package dev.lopper.operation;

import static dev.lopper.operation.TableOperations.summary;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lopper.change.Change;
import dev.lopper.change.Row;
import dev.lopper.inbox.Segment;
import dev.lopper.inbox.SnapshotQueue;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Scalars;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import dev.lopper.source.CopyRequests;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.Tables;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.transaction.support.TransactionTemplate;
import tools.jackson.databind.JsonNode;

@Slow
class SnapshotIT extends LopperIT {
  private static final Columns COLUMNS =
      Columns.of(
          List.of(
              Column.of("id", Type.STRING),
              Column.of("created_at", Type.TIMESTAMP),
              Column.of("status", Type.STRING),
              Column.of("unit price", Type.INT64)));

  @Autowired private SnapshotQueue snapshots;
  @Autowired private CopyRequests copies;
  @Autowired private TransactionTemplate transaction;
  @Autowired private Tables tables;

  private TestTable table;
  private TableOperations operations;

  @BeforeEach
  void describeTable() {
    table =
        new TestTable(api, bigQuery).with("'newColumns': 'ADD', 'requirePartitionFilter': true");
    operations = new TableOperations(api, table.route());
  }

  /** Each row is its first values, with spaces between. */
  private void send(String... rows) {
    ReplicatedTable replicated = tables.get(table.name);
    List<Change> changes = Arrays.stream(rows).map(SnapshotIT::upsert).toList();
    transaction.executeWithoutResult(
        status -> {
          copies.requestSnapshotLoad(replicated);
          snapshots.add(replicated.id(), Segment.of(changes));
        });
  }

  private void end() {
    snapshots.end(tables.get(table.name).id());
  }

  private static Change upsert(String line) {
    String[] texts = line.split(" ", -1);
    Value[] values = Row.unsent(COLUMNS);
    IntStream.range(0, texts.length)
        .forEach(i -> values[i] = Scalars.parse(COLUMNS.get(i), texts[i]));
    return Change.upsert(Row.of(COLUMNS, values));
  }

  @Test
  void eachKeysLastRowIsInsertedWithoutASearchAndStreamedChangesFollow() {
    table.save();
    send("1 2025-01-05T00:00:00Z first", "2 2025-01-06T00:00:00Z b", "x 2025-01-06T00:00:00Z bad");
    table.push("{'op': 'update', 'after': {'id': 2, 'status': 'streamed'}}");
    send("1 2025-08-20T00:00:00Z last 7", "3");
    assertThat(table.status().get("state").asString()).isEqualTo("BACKFILLING");
    end();

    JsonNode done = operations.awaitState(operations.newest(), "DONE");
    table.drained();

    assertThat(operations.jobKinds(done)).containsExactly("LOAD", "INSERT", "COUNT");
    assertThat(table.rows("id, status, `unit price`"))
        .containsExactly("1|last|7", "2|streamed|null", "3|null|null");
    assertThat(summary(done)).contains("3 inserted", "Quarantined 1 row");
    assertThat(api.get(table.route() + "/quarantine").json().at("/items/0/reason").asString())
        .contains("'id'", "'x'");
    await().untilAsserted(() -> assertThat(bigQuery.tables(table.name)).containsExactly("orders"));
  }

  @Test
  void lateSnapshotRowsAreWrittenByASecondOperationBeforeAnyChange() {
    table.save();
    long first;
    try (ArmedFault stall =
        sandbox
            .faults()
            .inject(Fault.of(FaultKind.STALL_AFTER).dataset(table.name).job("INSERT"))) {
      send("1 2025-01-05T00:00:00Z a", "2 2025-01-05T00:00:00Z b");
      end();
      first = operations.newest();
      await().until(() -> stall.fired() > 0);
      operations.ask(first, "cancel", 409);
      assertThat(api.delete(table.route()).expect(409).text()).contains("not in the target yet");
      send("1 2025-03-05T00:00:00Z moved", "3 2025-04-05T00:00:00Z c");
      end();
      table.push("{'op': 'delete', 'before': {'id': 3}}").ask("flush");
      stall.release();
    }

    operations.awaitState(first, "DONE");
    JsonNode second = operations.awaitState(operations.newest(), "DONE");
    table.drained();

    assertThat(summary(second)).contains("1 inserted, 1 updated, 0 deleted");
    assertThat(table.rows("id, status")).containsExactly("1|moved", "2|b");
  }

  @Test
  void aLoadOrStatementThatDropsRowsHoldsItAndLosesNone() {
    table.save();
    Fault dropping = Fault.of(FaultKind.DROPPED_WRITES).dataset(table.name).keeping(1);
    try (ArmedFault load = sandbox.faults().inject(dropping.job("LOAD"));
        ArmedFault insert = sandbox.faults().inject(dropping.job("INSERT"))) {
      send("1 2025-01-05T00:00:00Z a", "2 2025-01-06T00:00:00Z b", "3 2025-01-06T00:00:00Z c");
      end();
      assertThat(table.held()).contains("1 of the 3 rows");
      table.ask("resume");
      assertThat(table.held()).contains("2 of the 3 rows");
      table.ask("resume");
    }

    operations.awaitState(operations.newest(), "DONE");
    assertThat(table.rows("id, status")).containsExactly("1|a", "2|b", "3|c");
  }

  @Test
  void aRowFromBeforeAColumnAppearedLeavesTheTargetsValueOfIt() {
    table.save().merge("{'op': 'upsert', 'after': {'id': 1, 'status': 'stored'}}");
    send("1 2025-01-05T00:00:00Z", "2 2025-01-05T00:00:00Z sent");
    end();

    operations.awaitState(operations.newest(), "DONE");

    assertThat(table.rows("id, status, created_at IS NULL"))
        .containsExactly("1|stored|false", "2|sent|false");
  }

  @Test
  void aColumnThatIsGivenAnotherTypeMeanwhileIsFollowed() {
    table.save();
    alter("DROP COLUMN status");
    alter("ADD COLUMN status INT64");
    send(
        IntStream.rangeClosed(1, 10_001)
            .mapToObj(id -> id + " 2025-01-05T00:00:00Z text")
            .toArray(String[]::new));
    end();
    assertThat(table.held()).contains("do not fit");

    alter("DROP COLUMN status");
    alter("ADD COLUMN status STRING");
    table.ask("resume");

    assertThat(summary(operations.awaitState(operations.newest(), "DONE")))
        .contains("10,001 inserted")
        .doesNotContain("Quarantined");
  }

  @Test
  void columnsAlteredAfterTheirRowsWereLoadedAreFollowed() {
    table.with("'maximumBytesBilled': 1000").save();
    send("1 2025-01-05T00:00:00Z a 7");
    end();
    table.held();

    alter("DROP COLUMN `unit price`");
    alter("ADD COLUMN `unit price` STRING");
    table.with("'maximumBytesBilled': null").save();

    operations.awaitState(operations.newest(), "DONE");
    assertThat(table.rows("id, status, `unit price`")).containsExactly("1|a|7");
  }

  private void alter(String how) {
    bigQuery.execute("ALTER TABLE " + table.target() + " " + how);
  }

  @Test
  void aFillThatWouldBillTooMuchHoldsTheTableUntilTheLimitIsRaised() {
    table.with("'maximumBytesBilled': 1000").save();
    send("1 2025-01-05T00:00:00Z a");
    end();

    assertThat(table.held()).contains("snapshot", "maximumBytesBilled");
    table.with("'maximumBytesBilled': 100000000").save();

    JsonNode done = operations.awaitState(operations.newest(), "DONE");
    assertThat(operations.jobKinds(done)).containsExactly("LOAD", "INSERT", "INSERT");
    assertThat(table.rows("id, status")).containsExactly("1|a");
    assertThat(table.status().get("state").asString()).isEqualTo("RUNNING");
  }

  @Test
  void givingUpAHeldSnapshotLetsChangesFlowAndSaysThatRowsAreMissing() {
    table.with("'newColumns': 'REFUSE'").save();
    send("1 2025-01-05T00:00:00Z a 7");
    end();
    assertThat(table.held()).contains("unit price");

    operations.ask(operations.newest(), "cancel", 202);

    operations.awaitState(operations.newest(), "CANCELLED");
    assertThat(table.status().get("state").asString()).isEqualTo("RUNNING");
    assertThat(table.alerts()).containsExactly("NEEDS_BACKFILL");
    assertThat(snapshots.waitingBytes(tables.get(table.name).id())).isZero();
  }

  @Test
  void recreatingTheTargetAfterRowsWereLoadedIsReported() {
    table.with("'maximumBytesBilled': 1000").save();
    send("1 2025-01-05T00:00:00Z a");
    end();
    table.held();

    bigQuery.dropTable(table.name, "orders");
    table.with("'maximumBytesBilled': null").save();

    assertThat(table.held()).contains("created again", "take a new snapshot");
  }
}
