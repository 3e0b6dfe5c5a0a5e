package dev.lopper.operation;

import static dev.lopper.operation.TableOperations.summary;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lopper.operation.verify.Schedules;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.table.Tables;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.simple.JdbcClient;

/** An operation that cannot succeed is refused, and keeps no change waiting. */
@Slow
class ObstaclesIT extends LopperIT {
  @Autowired private JdbcClient jdbc;
  @Autowired private Tables tables;
  @Autowired private Schedules schedules;

  private TestTable table;
  private TableOperations operations;

  private void replicateWithAWrongKey(SourceDatabase source) {
    table = source.orders(3, 1).save();
    operations = new TableOperations(api, table.route());
    operations.awaitState(operations.newest(), "DONE");
    bigQuery.execute("DELETE FROM " + table.target() + " WHERE id = 1");
    operations.verify("{}");
  }

  private void assertRefused(String why, String... actions) {
    long newest = operations.newest();
    for (String action : actions) {
      assertThat(api.post(table.route() + "/" + action).expect(409).text()).contains(why);
    }
    assertThat(operations.newest()).isEqualTo(newest);
  }

  @Test
  void aSourceThatNeedsAResyncRefusesAllThatReadsItAndPostponesTheSchedule() {
    try (SourceDatabase source = new SourceDatabase(api, bigQuery)) {
      replicateWithAWrongKey(source);
      String route = "/api/v1/sources/" + source.name;
      String publication =
          source
              .server
              .jdbc(source.name)
              .sql("SELECT pubname FROM pg_publication")
              .query(String.class)
              .single();
      source.run(table, "DROP PUBLICATION " + publication);
      source.run(table, "DELETE FROM $T WHERE id = 2");
      await().until(() -> api.get(route + "/status").text().contains("NEEDS_RESYNC"));

      assertRefused("resync", "verify", "verify/price", "repair", "backfill");

      operations.run("verify", "{'compare': false}");
      long newest = operations.newest();
      long id = tables.get(table.name).id();
      api.put(table.route() + "/verify/schedule", "{\"every\": \"P1D\"}").expect(201);
      jdbc.sql("UPDATE verification_schedule SET next_at = '2000-01-01' WHERE table_id = ?")
          .param(id)
          .update();
      schedules.start(id);
      assertThat(operations.newest()).isEqualTo(newest);
      assertThat(schedules.due()).contains(id);
      assertThat(api.get(table.route() + "/verify/schedule").json().get("postponed").asString())
          .contains("resync");
    }
  }

  @Test
  void aLowByteLimitAMissingTargetOrAnUnreachableSourceRefusesOperations() {
    try (SourceDatabase source = new SourceDatabase(api, bigQuery)) {
      replicateWithAWrongKey(source);
      table.with("'maximumBytesBilled': 1000").save();
      assertRefused("maximumBytesBilled", "verify", "repair", "backfill");
      api.post(
              table.route() + "/repartition",
              "{\"column\": \"created_at\", \"granularity\": \"YEARLY\"}")
          .expect(409);
      table.with("'maximumBytesBilled': null").save();

      long queued;
      String allow = "ALTER DATABASE " + source.name + " ALLOW_CONNECTIONS ";
      JdbcClient server = source.server.jdbc("postgres");
      Fault slow = Fault.of(FaultKind.STALL_AFTER).dataset(table.name).containing("HAVING");
      try (ArmedFault stall = sandbox.faults().inject(slow)) {
        queued = operations.start("verify", "{}");
        await().until(() -> stall.fired() > 0);
        server.sql(allow + "false").update();
      }
      try {
        assertThat(summary(operations.awaitState(queued, "FAILED"))).contains("connections");
        assertRefused("connections", "verify", "repair", "backfill");
      } finally {
        server.sql(allow + "true").update();
      }

      bigQuery.execute("DROP TABLE " + table.target());
      assertRefused("does not exist", "verify", "repair", "backfill");
    }
  }
}
