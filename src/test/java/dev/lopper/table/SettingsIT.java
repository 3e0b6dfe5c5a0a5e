package dev.lopper.table;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.bigquery.StandardTableDefinition;
import com.google.cloud.bigquery.TimePartitioning;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Reply;
import dev.lopper.testing.TestTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class SettingsIT extends LopperIT {
  private TestTable table() {
    return new TestTable(api, bigQuery);
  }

  private TestTable existing(TimePartitioning.Type unit) {
    TestTable table = table().with("'columns': null");
    bigQuery.createTable(
        table.name, "orders", "id INT64, created_at TIMESTAMP, paid_on DATE", "created_at", unit);
    return table;
  }

  /** The validator and the PUT must agree, and neither may save. */
  private void assertRefused(TestTable table, String field, String... words) {
    JsonNode errors = table.put().expect(422).json().get("errors");
    assertThat(
            api.post(table.route() + "/validate", table.settings())
                .expect(200)
                .json()
                .get("errors"))
        .isEqualTo(errors);
    assertThat(errors.get(0).get("field").asString()).isEqualTo(field);
    assertThat(errors.get(0).get("message").asString()).contains(words);
    api.get(table.route()).expect(404);
  }

  @Test
  void validationAlsoListsWhatCannotBeReadAsSettings() {
    assertRefused(table().with("'deletes': 'GENTLE'"), "deletes", "HARD, SOFT");
    assertRefused(table().with("'colour': 'red'"), "colour", "not a known field");
    api.post(table().route() + "/validate", "{\"deletes\":").expect(400);
  }

  @Test
  void aPutCreatesTheTablePartitionedEvenWithTheSwitchOffAndCanBeRepeatedOrSentBack() {
    TestTable table =
        table()
            .with(
                "'flushInterval': null, 'mergePredicate': {'column': 'CREATED_AT', 'granularity': 'monthly'}");
    Reply created = table.put().expect(201);
    StandardTableDefinition made = bigQuery.definition(table.name, "orders");
    assertThat(made.getTimePartitioning().getType()).isEqualTo(TimePartitioning.Type.MONTH);
    assertThat(created.json().get("mergePredicate"))
        .isEqualTo(
            TestTable.json(
                "{'enabled': false, 'column': 'created_at', 'granularity': 'MONTHLY', 'stable': false}"));
    assertThat(created.text())
        .contains(
            "\"keyIndex\":true",
            "\"trustInserts\":false",
            "\"deletes\":\"HARD\"",
            "\"flushInterval\":\"PT5M\"");

    assertThat(table.put().expect(200).header("ETag")).isEqualTo(created.header("ETag"));
    Reply read = api.get(table.route()).expect(200);
    assertThat(api.put(table.route(), read.text()).expect(200).header("ETag"))
        .isEqualTo(read.header("ETag"));
  }

  @Test
  void aStaleIfMatchIsRefusedAndEachVersionIsKept() {
    TestTable table = table();
    String first =
        api.withHeader("If-None-Match", "*")
            .put(table.route(), table.settings())
            .expect(201)
            .header("ETag");
    api.withHeader("If-None-Match", "*").put(table.route(), table.settings()).expect(412);
    String second =
        api.withHeader("If-Match", first)
            .put(table.route(), table.with("'flushInterval': '30s'").settings())
            .expect(200)
            .header("ETag");
    assertThat(second).isNotEqualTo(first);
    api.withHeader("If-Match", first)
        .put(table.route(), table.with("'flushInterval': 'PT9S'").settings())
        .expect(412);
    api.withHeader("If-Match", first).delete(table.route()).expect(412);
    assertThat(api.get(table.route() + "/revisions").json().findValuesAsString("flushInterval"))
        .containsExactly("PT30S", "PT1H");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          'mergePredicate': {'column': 'day', 'granularity': 'HOURLY'} | mergePredicate.granularity | 'day' is a DATE
          'mergePredicate': {'column': 'missing'}                      | mergePredicate.column      | no column 'missing'
          'mergePredicate': {'column': 'address.since'}                | mergePredicate.column      | top-level
          'mergePredicate': {'column': 'days'}                         | mergePredicate.column      | 'days' is repeated
          'mergePredicate': {'column': 'doc'}                          | mergePredicate.column      | 'doc' is JSON
          'mergePredicate': {'enabled': true}                          | mergePredicate.column      | Name the column
          'mergePredicate': {'column': 'id'}                           | mergePredicate.range       | needs a range
          'mergePredicate': {'column': 'id', 'range': {'start': 0, 'end': 10001, 'interval': 1}} | mergePredicate.range | 10,000
          'primaryKey': []                                             | primaryKey                 | identify a row
          'primaryKey': ['doc']                                        | primaryKey                 | 'doc' is JSON
          'primaryKey': ['id', 'ID']                                   | primaryKey                 | twice
          'flushInterval': 'PT4S'                                      | flushInterval              | 5 seconds
          'flushInterval': 300                                         | flushInterval              | has no unit
          'destination': 'nowhere'                                     | destination                | 'nowhere'
          'dataset': 'a-b'                                             | dataset                    | letters
          'table': 'other.data.orders'                                 | table                      | is not in sandbox
          'table': 'a`b'                                               | table                      | letters
          'columns': []                                                | columns                    | does not exist
          'columns': [{'name': 'Sku', 'type': 'STRING'}, {'name': 'sku', 'type': 'STRING'}] | columns[1].name | 'Sku' and 'sku'
          'columns': [{'name': '_PARTITIONTIME', 'type': 'TIMESTAMP'}] | columns[0].name            | reserved
          'columns': [{'name': 'a`b', 'type': 'STRING'}]               | columns[0].name            | does not allow
          'columns': [{'name': 'id', 'type': 'INT64', 'mode': 'required', 'nullable': true}] | columns[0].nullable | only one
          'partitionExpiry': '60M'                                     | partitionExpiry            | minutes or months
          'columns': [{'name': 'id', 'type': 'VARCHAR'}]               | columns[0].type            | 'VARCHAR'
          'excludedColumns': ['id']                                    | excludedColumns            | 'id' cannot be excluded
          'clustering': ['doc']                                        | clustering                 | 'doc' is JSON
          'mergePredicate': null, 'partitionExpiry': 'P9D'             | partitionExpiry            | by time
          """)
  void badSettingsAreRefusedByNameAndCreateNothing(String settings, String field, String words) {
    TestTable table =
        table()
            .columns(
                "id INT64", "created_at TIMESTAMP", "day DATE", "days DATE REPEATED", "doc JSON")
            .with(settings);
    assertRefused(table, field, words);
    assertThat(bigQuery.google().getDataset(table.name)).isNull();
  }

  @Test
  void anExistingTablesColumnAndUnitMustMatchItsLiveDefinition() {
    TestTable table = existing(TimePartitioning.Type.MONTH);
    assertRefused(
        table.with(
            "'mergePredicate': {'enabled': true, 'column': 'created_at', 'granularity': 'DAILY'}"),
        "mergePredicate.granularity",
        "MONTHLY on created_at",
        "Choose MONTHLY");
    assertRefused(
        table.with("'mergePredicate': {'enabled': true, 'column': 'paid_on'}"),
        "mergePredicate.column",
        "Choose created_at");
    assertThat(table.with("'mergePredicate': {'enabled': true}").put().expect(201).text())
        .contains("\"granularity\":\"MONTHLY\"");
  }

  @Test
  void anUnpartitionedTableCannotTakeAPredicate() {
    TestTable table = table();
    bigQuery.createTable(table.name, "orders", "id INT64, created_at TIMESTAMP");
    assertRefused(table, "mergePredicate.enabled", "is not partitioned");
    assertThat(bigQuery.definition(table.name, "orders").getSchema().getFields()).hasSize(2);
  }

  @Test
  void columnsThatAnExistingTableLacksAreAddedAndOneOfAnotherTypeIsRefused() {
    TestTable table = existing(TimePartitioning.Type.DAY);
    assertRefused(table.columns("paid_on STRING"), "columns", "'paid_on' is DATE");
    table.columns("id INTEGER", "price NUMERIC(12,2) REQUIRED").save();
    var price = bigQuery.definition(table.name, "orders").getSchema().getFields().get("price");
    assertThat(price.getMode() + " " + price.getScale()).isEqualTo("NULLABLE 2");
  }

  @Test
  void hourlyPartitioningWarnsOfThePartitionLimits() {
    TestTable table =
        table().with("'mergePredicate': {'column': 'created_at', 'granularity': 'HOURLY'}");
    assertThat(warnings(table)).contains("167 days");
    assertThat(bigQuery.google().getDataset(table.name)).isNull();
  }

  @Test
  void anUnreachableDestinationIsItsOwnErrorAndSavesNothing() {
    TestTable table = table();
    try (ArmedFault fault =
        sandbox
            .faults()
            .inject(
                Fault.of(FaultKind.GARBLED_ERROR)
                    .containing(table.name)
                    .call("tables.get")
                    .always())) {
      assertThat(table.put().expect(502).json().get("detail").asString())
          .contains("'sandbox' is unreachable", "nothing was saved");
      assertThat(
              api.post(table.route() + "/validate", table.settings())
                  .expect(200)
                  .json()
                  .findValuesAsString("field"))
          .containsExactly("destination");
      assertThat(fault.fired()).isEqualTo(2);
    }
    api.get(table.route()).expect(404);
  }

  @Test
  void aPastedFullNameIsUnderstoodAndATargetTakesOnlyOneWriter() {
    TestTable first = table();
    first.with("'dataset': null, 'table': ' `sandbox." + first.name + ".orders` '");
    assertThat(first.put().expect(201).json().get("dataset").asString()).isEqualTo(first.name);
    assertRefused(
        table().with("'dataset': '" + first.name + "'"), "table", first.name + "' already writes");
  }

  @Test
  void settingsAsTheyAreTypedAreTheSameVersionAsCleanOnes() {
    TestTable table = table().with("'clustering': ['status', 'id']");
    String clean = table.put().expect(201).header("ETag");

    table
        .columns("id int64", "created_at Timestamp", "`status` string", "note STRING")
        .with(
            "'destination': ' sandbox', 'dataset': '', 'table': '`sandbox`.`%s`.`orders`'"
                .formatted(table.name))
        .with(
            "'primaryKey': [' ID '], 'clustering': ['Status, `id`'], 'flushInterval': '60 minutes'")
        .with("'deletes': 'hard', 'mergePredicate': {'enabled': true, 'column': '`Created_At`'}");

    assertThat(table.put().expect(200).header("ETag")).isEqualTo(clean);
  }

  private String warnings(TestTable table) {
    return api.post(table.route() + "/validate", table.settings())
        .json()
        .get("warnings")
        .toString();
  }

  @Test
  void aForcedDeleteDropsPendingChangesButNeverTheBigQueryTable() {
    TestTable table = table().save().push("{'op': 'insert', 'after': {'id': 1}}");
    api.delete(table.route()).expect(409);
    api.delete(table.route() + "?force=true").expect(204);
    api.get(table.route() + "/status").expect(404);
    assertThat(table.rows("id")).isEmpty();
  }

  @Test
  void independentErrorsComeTogetherAndThoseThatFollowFromOthersDoNot() {
    TestTable table =
        table()
            .columns("id VARCHAR", "created_at TIMESTAMP", "note STRING")
            .with(
                "'primaryKey': ['id', 'nokey'], 'metadataColumns': {'syncedAt': 'a`b'}, 'excludedColumns': ['created_at'], 'hashing': {'columns': ['created_at']}");
    assertThat(table.put().expect(422).json().get("errors").findValuesAsString("field"))
        .containsExactlyInAnyOrder(
            "metadataColumns.syncedAt",
            "columns[0].type",
            "primaryKey",
            "excludedColumns",
            "hashing.columns",
            "hashing.secret");

    table = table().with("'columns': [], 'partitionExpiry': 'P9D'");
    assertThat(table.put().expect(422).json().get("errors").findValuesAsString("field"))
        .containsExactly("columns");

    table =
        table()
            .with(
                "'columns': [null, {}, {'name': 'id', 'type': 'INT64'}], 'mergePredicate': null, 'mode': 'APPEND', 'hashing': {'secret': 'a secret'}");
    assertThat(table.put().expect(422).json().get("errors").findValuesAsString("field"))
        .containsExactly("columns[0].name", "columns[1].name", "hashing.columns");
  }
}
