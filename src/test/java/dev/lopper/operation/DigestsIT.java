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
import com.google.cloud.bigquery.TimePartitioning;
import dev.lopper.operation.verify.Schedules;
import dev.lopper.table.Tables;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

/** Verifications that are asked for with no options. */
class DigestsIT extends SourcedIT {
  private static final String UNPARTITIONED = "'mergePredicate': {}";

  private JsonNode done;

  private JsonNode compare() {
    done = operations.run("verify", "");
    return operations.findings(done).get("comparison");
  }

  private void assertEqualByDigestAlone() {
    compare();
    assertThat(summary(done)).contains("by digest: no differences.");
    assertThat(operations.jobKinds(done)).containsExactly("VERIFY", "DIGEST");
  }

  private static List<String> faults(JsonNode comparison) {
    return comparison
        .get("differences")
        .valueStream()
        .map(each -> each.at("/key/0").asString() + " " + each.get("fault").asString())
        .sorted()
        .toList();
  }

  @Test
  void oneWrongValueCostsTheRowsOfItsPartitionAloneAndIsRepaired() {
    replicate(source.orders(30_000, 100).with("'requirePartitionFilter': true"));
    atTarget("UPDATE $T SET note = UPPER(note) WHERE id = 12345 AND created_at > '2000-01-01'");

    JsonNode found = compare();

    assertThat(found.get("differences"))
        .containsExactly(json("{'key': ['12345'], 'fault': 'DIFFERENT', 'columns': ['note']}"));
    assertThat(found.get("coverage"))
        .isEqualTo(
            json(
                """
                {'columns': ['id', 'created_at', 'status', 'note'], 'skippedColumns': [],
                 'equalByDigest': {'count': 99, 'sourceRows': 29700,
                   'partitions': ['2010-01-01 to 2010-02-14', '2010-02-16 to 2010-04-10']},
                 'comparedByRows': {'count': 1, 'sourceRows': 300, 'partitions': ['2010-02-15']},
                 'onlyCounted': {'count': 0, 'sourceRows': 0, 'partitions': []},
                 'expiredRows': 0, 'softDeletedRows': 0}
                """));
    // A row has 55 bytes, of which the key and the partition column are 16.
    assertThat(operations.jobs(done))
        .filteredOn(job -> !job.get("kind").asString().equals("LOAD"))
        .extracting(job -> job.get("bytesProcessed").asInt())
        .containsExactly(30_000 * 16, 30_000 * 55, 2 * 300 * 55);
    assertThat(table.alerts()).containsExactly("DIFFERS_FROM_SOURCE");

    JsonNode counted = operations.run("verify", "{'values': false}");
    assertThat(operations.jobKinds(counted)).containsExactly("VERIFY", "COUNT");
    assertThat(summary(counted)).contains("No row was compared", "still needs repair");

    operations.run("repair", "");
    assertEqualByDigestAlone();
    assertThat(table.alerts()).isEmpty();
  }

  @Test
  void thePriceNamesEachStepAndContradictionsAreRefused() {
    replicate(source.orders(2, 2));

    assertThat(priced("{}")).contains("a digest of each partition", "whose digests differ");
    assertThat(priced("{'values': false}")).contains("Count each").doesNotContain("digest");
    assertThat(priced("{'partitions': ['2010']}")).contains("chosen").doesNotContain("digest");
    assertThat(priced("{'partitions': ['2010'], 'values': true}")).contains("chosen", "digest");
    api.post(table.route() + "/verify", "{\"compare\": false, \"values\": true}").expect(422);
  }

  private String priced(String body) {
    return api.post(table.route() + "/verify/price", body.replace('\'', '"')).expect(200).text();
  }

  @Slow
  @Test
  void everyTypeAgreesWhetherItWasCopiedOrStreamed() {
    TestTable types =
        source.create(
            """
            (id int PRIMARY KEY, yes bool, real real, double float8, price numeric(12, 4), big numeric,
             name char(5), data bytea, day date, clock time, local timestamp, at timestamptz,
             span interval, doc json, docb jsonb, grid int[], tags text[], period daterange,
             digits text, uuid uuid)""");
    String rows =
        """
        INSERT INTO $T VALUES
        (%1$d, true, 0.1, '-0', 1.5, 100.000, 'é😀', '\\x00ff', 'infinity', '23:59:59.5', '-infinity',
         '1969-12-31 23:59:59.000001+05', '-1 mon 2 days -00:00:00.25',
         '{"b": 1.50, "a": [1e2, null, "\\u001f"], "a": 2, "n": 12345678901234567890123}',
         '{"bb": 0.10, "c": {}}', '{{1,2},{3,NULL}}', '{b,a,""}', '[2026-01-01,)', '007',
         gen_random_uuid()),
        (%1$d + 1, false, 'NaN', '-Infinity', 0, -1e-30, '', '', '0001-01-01', '00:00', 'epoch',
         'infinity', '1 mon', 'null', '""', '{}', '{}', '[2026-01-01,2026-01-05]', '-0', NULL);
        INSERT INTO $T (id) VALUES (%1$d + 2)""";
    source.run(types, rows.formatted(1));
    replicate(
        types.with(
            """
            'mergePredicate': {'enabled': true, 'column': 'at', 'granularity': 'YEARLY'},
            'columns': [{'name': 'tags', 'type': 'STRING', 'mode': 'REPEATED'},
              {'name': 'period', 'type': 'RANGE<DATE>'}, {'name': 'digits', 'type': 'INT64'}]"""));
    assertThat(table.rows("id")).hasSize(3);
    atSource(rows.formatted(11));
    await().until(() -> table.ask("flush").rows("id").size() == 6);

    assertEqualByDigestAlone();

    atTarget("UPDATE $T SET span = INTERVAL 30 DAY, doc = NULL, data = NULL WHERE id = 2");
    assertThat(compare().at("/differences/0/columns")).isEqualTo(json("['data', 'span', 'doc']"));
  }

  @Slow
  @Test
  void exchangedValuesAndDuplicatesAreFoundThoughCountsAreEqual() {
    replicate(source.orders(12, 3));
    atTarget("UPDATE $T SET note = TO_HEX(MD5(CAST(9 - id AS STRING))) WHERE id IN (3, 6)");
    atTarget("UPDATE $T SET status = note, note = status WHERE id = 1");
    atTarget("DELETE FROM $T WHERE id IN (5, 8)");
    atTarget(
        "INSERT INTO $T SELECT * FROM $T WHERE id = 2 UNION ALL SELECT * FROM $T WHERE id = 2");

    JsonNode found = compare();

    assertThat(found.get("counts")).isEmpty();
    assertThat(faults(found))
        .containsExactly(
            "1 DIFFERENT", "2 DUPLICATED", "3 DIFFERENT", "5 MISSING", "6 DIFFERENT", "8 MISSING");
    operations.run("repair", "");
    assertThat(copiedRows(table)).isEqualTo(source.rows(table));
  }

  @Slow
  @Test
  void aMissingRowThatAnExtraOneHidesFromCountsStaysKnownUntilValuesAreComparedAgain() {
    replicate(source.orders(2, 1));
    atTarget("UPDATE $T SET id = 9 WHERE id = 1");
    assertThat(faults(compare())).containsExactly("1 MISSING", "9 EXTRA");

    operations.run("verify", "{'values': false}");
    assertThat(table.alerts()).containsExactly("DIFFERS_FROM_SOURCE");

    atTarget("UPDATE $T SET id = 1 WHERE id = 9");
    assertEqualByDigestAlone();
    assertThat(table.alerts()).isEmpty();
  }

  @Slow
  @Test
  void theResultNamesTheColumnsAndRowsThatWereLeftOut() {
    TestTable orders =
        source.create(
            "(id int PRIMARY KEY, created_at timestamptz, secret text,"
                + " twice int GENERATED ALWAYS AS (2 * id) STORED)");
    source.run(
        orders, "INSERT INTO $T VALUES (1, now(), 'a'), (2, '2010-01-01Z', 'b'), (3, NULL, 'c')");
    replicate(
        orders.with("'deletes': 'SOFT', 'excludedColumns': ['secret'], 'partitionExpiry': 'P30D'"));
    atSource("DELETE FROM $T WHERE id = 3");
    await().until(() -> table.ask("flush").rows("COUNT(_lopper_deleted_at)").equals(List.of("1")));
    atTarget("ALTER TABLE $T ADD COLUMN area GEOGRAPHY");

    assertEqualByDigestAlone();

    assertThat(
            browser
                .open("/tables/" + table.name + "/operations/" + done.get("id"))
                .innerText("#coverage"))
        .contains("secret (excluded)", "Expired rows", "Soft-deleted rows");
    assertThat(summary(done))
        .endsWith(
            "Compared 1 row in 1 partition by digest: no differences. Did not compare 'secret' (excluded),"
                + " 'twice' (the source does not replicate it), 'area' (only the target has it)."
                + " Left out 1 row in expired partitions. Left out 1 soft-deleted row.");
  }

  @Slow
  @Test
  void aColumnThatTheTargetLacksIsNotReportedAsEqual() {
    replicate(source.orders(2, 1));
    atTarget("ALTER TABLE $T DROP COLUMN note");

    assertThat(compare().at("/coverage/skippedColumns"))
        .containsExactly(json("{'name': 'note', 'reason': 'MISSING_FROM_TARGET'}"));
    assertThat(summary(done)).doesNotContain("no differences");
  }

  @Slow
  @ParameterizedTest
  @NullSource
  @ValueSource(strings = "loaded_at")
  void aTargetPartitionedByWhatTheSourceLacksIsComparedAsOnePartition(String column) {
    TestTable orders = source.orders(4, 2).with(UNPARTITIONED);
    bigQuery.createTable(
        orders.name,
        "orders",
        "id INT64, created_at TIMESTAMP, status STRING, note STRING, loaded_at TIMESTAMP",
        column,
        TimePartitioning.Type.DAY);
    replicate(orders);
    assertEqualByDigestAlone();

    atTarget("UPDATE $T SET status = NULL WHERE id = 4");
    JsonNode found = compare();

    assertThat(faults(found)).containsExactly("4 DIFFERENT");
    assertThat(found.at("/coverage/comparedByRows/partitions")).isEqualTo(json("['all']"));
  }

  @Slow
  @Test
  void aKeyThatIgnoresCaseMayBeSpelledAnotherWay() {
    TestTable named = source.create("(id text PRIMARY KEY)").with(UNPARTITIONED);
    source.run(named, "INSERT INTO $T VALUES ('aBc')");
    Field id = Field.newBuilder("id", StandardSQLTypeName.STRING).setCollation("und:ci").build();
    bigQuery.createTable(named.name, "orders", StandardTableDefinition.of(Schema.of(id)));
    replicate(named);
    atTarget("UPDATE $T SET id = 'ABC' WHERE TRUE");

    assertEqualByDigestAlone();
  }

  @Slow
  @Test
  void aTableWithShapesIsComparedRowByRow() {
    TestTable places = source.create("(id int PRIMARY KEY, area text)").with(UNPARTITIONED);
    source.run(places, "INSERT INTO $T VALUES (1, 'point (1.0 2)'), (2, 'POINT(3 4)')");
    replicate(places.with("'columns': [{'name': 'area', 'type': 'GEOGRAPHY'}]"));
    atTarget("UPDATE $T SET area = ST_GEOGPOINT(4, 3) WHERE id = 2");

    assertThat(priced("{}")).contains("Compare all rows");
    assertThat(faults(compare())).containsExactly("2 DIFFERENT");
  }

  @Slow
  @Test
  void rowsThatOnlyTheTargetHasAndQuarantinedRowsAreNamed() {
    TestTable prices = source.create("(id int PRIMARY KEY, created_at timestamptz, price text)");
    source.run(
        prices,
        """
        INSERT INTO $T VALUES (1, '2010-01-01Z', '5'), (2, '2010-01-02Z', '6'),
          (3, '2010-01-03Z', 'seven'), (4, '0044-03-15Z BC', '8')""");
    replicate(prices.with("'columns': [{'name': 'price', 'type': 'INT64'}]"));
    atSource("UPDATE $T SET price = 'six' WHERE id = 2");
    await().until(() -> table.ask("flush").status().get("quarantinedChanges").asInt() == 3);
    atTarget("INSERT INTO $T VALUES (9, '2001-01-01', 9)");

    JsonNode found = compare();

    assertThat(faults(found))
        .containsExactly("2 DOES_NOT_FIT", "3 DOES_NOT_FIT", "4 DOES_NOT_FIT", "9 EXTRA");
    assertThat(found.at("/coverage/equalByDigest/partitions")).isEqualTo(json("['2010-01-01']"));
    assertThat(summary(operations.run("repair", ""))).contains("Kept the rows of 1 key");
    assertThat(faults(compare())).isEqualTo(faults(found));
  }

  @Slow
  @Test
  void aRowThatFitsNoPartitionIsADifference() {
    TestTable days = source.create("(id int, created_at date, PRIMARY KEY (id, created_at))");
    source.run(days, "INSERT INTO $T VALUES (1, '2010-01-01'), (2, 'infinity')");
    replicate(days.with("'primaryKey': ['id', 'created_at']"));

    assertThat(compare().get("rowsNotFitting").asInt()).isOne();
    assertThat(table.alerts()).contains("DIFFERS_FROM_SOURCE");
  }

  @Slow
  @Test
  void writesDuringTheRunAreNotDifferencesAndHideNone() {
    replicate(source.orders(2_000, 20));
    atTarget("UPDATE $T SET note = '' WHERE id = 2000");
    AtomicBoolean verified = new AtomicBoolean();
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () -> {
              for (int id = 1; id < 1_000 && !verified.get(); id += 2) {
                atSource(
                    """
                    UPDATE $T SET created_at = created_at + interval '3 days' WHERE id = %1$d;
                    UPDATE $T SET id = -id WHERE id = %1$d + 1; DELETE FROM $T WHERE id = 999 + %1$d;
                    INSERT INTO $T VALUES (3000 + %1$d, '2010-01-05Z', 'new', '')"""
                        .formatted(id));
              }
            },
            work -> new Thread(work).start());
    table.awaitStatus(status -> status.get("pendingChanges").asInt() > 0);

    JsonNode found = compare();
    verified.set(true);
    writer.join();

    assertThat(faults(found)).containsExactly("2000 DIFFERENT");
    assertThat(found.get("keysInFlight").asInt()).isPositive();
    operations.run("repair", "");
    source.awaitEqual(table);
    assertEqualByDigestAlone();
  }

  @Slow
  @Test
  void aScheduleComparesValuesUnlessToldToCount(
      @Autowired JdbcClient jdbc, @Autowired Tables tables, @Autowired Schedules schedules) {
    replicate(source.orders(2, 1));
    atTarget("UPDATE $T SET status = 'x' WHERE id = 1");
    long tableId = tables.get(table.name).id();

    for (String values : List.of(", \"values\": false", "")) {
      assertThat(table.alerts()).isEmpty();
      long before = operations.newest();
      api.put(table.route() + "/verify/schedule", "{\"every\": \"P1D\"" + values + "}");
      jdbc.sql("UPDATE verification_schedule SET next_at = '2000-01-01' WHERE table_id = ?")
          .param(tableId)
          .update();
      schedules.start(tableId);
      operations.awaitState(await().until(operations::newest, id -> id > before), "DONE");
    }

    assertThat(table.alerts()).containsExactly("DIFFERS_FROM_SOURCE");
  }
}
