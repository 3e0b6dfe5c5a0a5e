package dev.lopper.operation;

import static dev.lopper.operation.SourceDatabase.copiedRows;
import static dev.lopper.operation.TableOperations.summary;
import static dev.lopper.testing.TestTable.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.cloud.bigquery.Field;
import com.google.cloud.bigquery.Schema;
import com.google.cloud.bigquery.StandardSQLTypeName;
import com.google.cloud.bigquery.StandardTableDefinition;
import dev.lopper.change.Row;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import dev.lopper.source.Connectors;
import dev.lopper.source.SourceRows;
import dev.lopper.support.StoredJson;
import dev.lopper.table.Tables;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

class ComparisonIT extends SourcedIT {
  private static final String ANYWHERE = " AND created_at >= '1990-01-01'";

  @Test
  void wrongKeysAreNamedAndRepairedFromTheSource() {
    replicate(source.orders(50, 10).with("'requirePartitionFilter': true"));
    atTarget("DELETE FROM $T WHERE id = 1" + ANYWHERE);
    atTarget("INSERT INTO $T (id, created_at) VALUES (99, '2020-01-01'), (2, '2020-02-02')");
    atTarget("UPDATE $T SET status = 'x', note = NULL WHERE id IN (5, 6)" + ANYWHERE);
    api.post(table.route() + "/repair").expect(409);

    JsonNode found = operations.verify("{'partitions': ['2010-01-06']}");

    assertThat(found.at("/comparison/differences"))
        .containsExactlyInAnyOrder(
            json("{'key': ['1'], 'fault': 'MISSING', 'columns': []}"),
            json("{'key': ['99'], 'fault': 'EXTRA', 'columns': []}"),
            json("{'key': ['2'], 'fault': 'EXTRA', 'columns': []}"),
            json("{'key': ['5'], 'fault': 'DIFFERENT', 'columns': ['status', 'note']}"));
    assertThat(found.at("/comparison/counts").findValuesAsString("partition"))
        .containsExactly("2010-01-02", "2020-01-01", "2020-02-02");
    assertThat(table.alerts()).containsExactlyInAnyOrder("DUPLICATE_KEYS", "DIFFERS_FROM_SOURCE");

    api.get(table.route() + "/repair/price").expect(200);
    operations.run("repair", "{'targetOnlyRows': 'DELETE'}");

    assertThat(table.alerts()).isEmpty();
    assertThat(
            operations
                .verify("{'partitions': ['all'], 'repair': true}")
                .at("/comparison/differences"))
        .containsExactly(
            json("{'key': ['6'], 'fault': 'DIFFERENT', 'columns': ['status', 'note']}"));
    operations.awaitState(operations.newest(), "DONE");
    assertThat(copiedRows(table)).isEqualTo(source.rows(table));
  }

  @Slow
  @Test
  void aRepairStopsIfATransactionOfTheSourceStaysOpen(@Autowired JdbcClient jdbc)
      throws SQLException {
    replicate(source.orders(3, 1));
    atTarget("DELETE FROM $T WHERE id = 1");
    operations.verify("{}");
    try (Connection open = source.server.connect(source.name)) {
      open.setAutoCommit(false);
      open.createStatement().execute("SELECT pg_current_xact_id()");
      long id = operations.start("repair", "");
      operations.awaitThat(id, each -> each.get("doing").toString().contains("open transaction"));

      jdbc.sql("UPDATE operation_step SET outcome = ? WHERE operation_id = ? AND name = ?")
          .params(StoredJson.write(Instant.now().minusSeconds(601)), id, "waiting-since")
          .update();

      assertThat(summary(operations.awaitState(id, "FAILED"))).contains("open transaction");
    }
    assertThat(table.status().get("state").asString()).isEqualTo("RUNNING");
  }

  @Slow
  @Test
  void aWrongValueStaysKnownUntilItsPartitionIsComparedAgain() {
    replicate(source.orders(4, 2));
    atTarget("UPDATE $T SET status = 'x' WHERE id IN (1, 2)");
    operations.verify("{'partitions': ['2010-01-01']}");
    operations.verify("{'partitions': ['2010-01-02']}");

    JsonNode counted = operations.run("verify", "{'values': false}");
    JsonNode uncompared = operations.run("verify", "{'compare': false, 'repair': true}");
    assertThat(summary(counted)).contains("still needs repair");
    assertThat(operations.newest()).isEqualTo(uncompared.get("id").asLong());
    assertThat(table.alerts()).containsExactly("DIFFERS_FROM_SOURCE");
    operations.run("repair", "");
    assertThat(copiedRows(table)).isEqualTo(source.rows(table));

    atTarget("UPDATE $T SET status = 'x' WHERE id = 2");
    operations.verify("{'partitions': ['2010-01-01']}");
    atTarget("UPDATE $T SET status = 'new' WHERE id = 2");
    operations.verify("{'partitions': ['all']}");
    assertThat(table.alerts()).isEmpty();
  }

  @Slow
  @Test
  void aWrongValueStaysKnownWhenARepartitionGivesItsPartitionsNumberToOtherRows() {
    replicate(source.orders(2, 1).with("'mergePredicate': {}"));
    atTarget("UPDATE $T SET status = 'x' WHERE id = 1");
    operations.verify("{'partitions': ['all']}");
    operations.run("repartition", "{'column': 'created_at', 'granularity': 'DAILY'}");

    assertThat(summary(operations.run("verify", "{'partitions': ['__NULL__']}")))
        .contains("still needs repair");

    atTarget("UPDATE $T SET status = 'new' WHERE id = 1");
    operations.verify("{'partitions': ['all']}");
    assertThat(table.alerts()).isEmpty();
  }

  @Slow
  @Test
  void aRepairIsRememberedWhenItsRequestersOtherOperationsAreForgotten(@Autowired JdbcClient jdbc) {
    replicate(source.orders(2, 1));
    atTarget("DELETE FROM $T WHERE id = 1");
    long verification = operations.run("verify", "{}").get("id").asLong();
    long repair = operations.run("repair", "").get("id").asLong();
    jdbc.sql("UPDATE operation SET requested_by = 'schedule' WHERE id = ?")
        .param(verification)
        .update();
    List<Long> later =
        jdbc.sql(
                """
                INSERT INTO operation (table_id, kind, request, reason, requested_by, requested_at,
                    due_at, state, ended_at)
                SELECT table_id, kind, request, reason, requested_by, now(), now(), 'FAILED', now()
                FROM operation, generate_series(1, 201) WHERE id = ? RETURNING id
                """)
            .param(repair)
            .query(Long.class)
            .list();

    operations.run("verify", "{'compare': false}");

    api.get(table.route() + "/operations/" + later.get(0)).expect(404);
    api.get(table.route() + "/operations/" + later.get(1)).expect(200);
    api.post(table.route() + "/repair").expect(409);
  }

  @Slow
  @ParameterizedTest
  @CsvSource({
    "text, aBc, Abc, other",
    "char(5), 'aBc  ', 'Abc  ', other",
    "inet, fe80::a, FE80::A, fe80::b"
  })
  void aKeyIsSoughtInAnyCaseIfTheTargetIgnoresCase(
      String type,
      String stored,
      String sought,
      String other,
      @Autowired Connectors connectors,
      @Autowired Tables tables) {
    TestTable named = source.create("(id " + type + " PRIMARY KEY)").with("'mergePredicate': {}");
    source.run(named, "INSERT INTO $T VALUES ('%s'), ('%s')".formatted(stored, other));
    Field id = Field.newBuilder("id", StandardSQLTypeName.STRING).setCollation("und:ci").build();
    bigQuery.createTable(named.name, "orders", StandardTableDefinition.of(Schema.of(id)));
    replicate(named);
    Row key =
        new Row(
            Columns.of(List.of(Column.of("id", Type.STRING))), List.of(new Value.Scalar(sought)));

    try (SourceRows.Reading found = connectors.rows(tables.get(table.name)).read(List.of(key))) {
      assertThat(found)
          .toIterable()
          .extracting(each -> each.row().get("id"))
          .containsExactly(new Value.Scalar(stored));
    }
  }

  @Slow
  @Test
  void partitionsAreNotChosenBehindARepartitionNorKeysRepairedBehindAVerification() {
    replicate(source.orders(4, 2));
    long id;
    try (ArmedFault outage =
        inject(Fault.of(FaultKind.UNAVAILABLE).call("tables.insert").always(), table)) {
      id = operations.start("repartition", "{'column': 'created_at', 'granularity': 'MONTHLY'}");
      await().until(() -> outage.fired() > 0);
      assertThat(
              api.post(table.route() + "/verify", "{\"partitions\": [\"all\"]}").expect(409).text())
          .contains("repartitioned");
      long queued = operations.start("verify", "{}");
      assertThat(api.post(table.route() + "/repair").expect(409).text()).contains("under way");
      operations.ask(queued, "cancel", 202);
      operations.ask(id, "cancel", 202);
    }
    operations.awaitState(id, "CANCELLED");
  }

  @Test
  void changesInFlightAreNotDifferences() {
    replicate(source.orders(10, 2));
    table.ask("pause");
    atSource("INSERT INTO $T VALUES (11, '2025-01-05Z', 'new', '')");
    atSource("DELETE FROM $T WHERE id = 1");
    atSource("UPDATE $T SET id = 20, created_at = NULL WHERE id = 2");
    atSource("UPDATE $T SET status = 'paid' WHERE id = 3");

    JsonNode comparison = operations.verify("{'partitions': ['all']}").get("comparison");

    assertThat(comparison.get("differences")).isEmpty();
    assertThat(comparison.get("keysInFlight").asInt()).isEqualTo(5);
    assertThat(table.alerts()).isEmpty();
  }

  @Slow
  @Test
  void anUnpartitionedTableWithSoftDeletesComparesItsLivingRows() {
    replicate(source.orders(3, 1).with("'mergePredicate': {}, 'deletes': 'SOFT'"));
    atTarget("INSERT INTO $T (id, _lopper_deleted_at) VALUES (8, CURRENT_TIMESTAMP())");
    JsonNode equal = operations.run("verify", "{'duplicates': false, 'values': false}");
    assertThat(summary(equal)).startsWith("Counted 3 rows in the source, and 3 in the target.");
    assertThat(operations.jobKinds(equal)).containsExactly("COUNT");
    atTarget("INSERT INTO $T (id) VALUES (9)");
    atTarget("INSERT INTO $T SELECT * FROM $T WHERE id = 1");

    JsonNode found =
        operations.verify("{'duplicates': false, 'repair': true, 'targetOnlyRows': 'DELETE'}");
    operations.awaitState(operations.newest(), "DONE");

    assertThat(found.at("/comparison/differences").findValuesAsString("fault"))
        .containsExactlyInAnyOrder("EXTRA", "DUPLICATED");
    assertThat(table.rows("id, _lopper_deleted_at IS NULL"))
        .containsExactly("1|true", "2|true", "3|true", "8|false", "9|false");
  }

  @Slow
  @Test
  void tooManyWrongKeysAreRepairedByABackfill() {
    replicate(source.orders(10_100, 3));
    atTarget("DELETE FROM $T WHERE id > 50");

    assertThat(operations.verify("{}").at("/comparison/complete").asBoolean()).isFalse();

    atTarget("INSERT INTO $T SELECT * FROM $T WHERE id = 1");
    operations.verify("{'compare': false, 'repair': true}");
    JsonNode ofDuplicates = operations.awaitState(operations.newest(), "DONE");
    assertThat(ofDuplicates.get("kind").asString()).isEqualTo("REPAIR");

    assertThat(operations.run("repair", "").get("kind").asString()).isEqualTo("BACKFILL");
    assertThat(table.rows("COUNT(*)")).containsExactly("10100");
    assertThat(table.alerts()).isEmpty();
  }

  @Slow
  @Test
  void aRepairNeitherDeletesAKeyThatDoesNotFitNorWritesOneWhoseInsertIsQuarantined() {
    TestTable narrow = source.create("(id int PRIMARY KEY, price text)");
    source.run(narrow, "INSERT INTO $T VALUES (1, '5')");
    replicate(narrow.with("'mergePredicate': {}, 'columns': [{'name': 'price', 'type': 'INT64'}]"));
    atSource("UPDATE $T SET price = 'five' WHERE id = 1");
    atSource("INSERT INTO $T VALUES (2, 'six')");
    await().until(() -> table.ask("flush").status().get("quarantinedChanges").asInt() == 2);

    operations.verify("{'partitions': ['all']}");
    JsonNode repaired = operations.run("repair", "");

    assertThat(table.rows("id, price")).containsExactly("1|5");
    assertThat(summary(repaired)).contains("0 deleted", "Left 1 key alone");
    assertThat(table.alerts()).contains("DIFFERS_FROM_SOURCE");
  }
}
