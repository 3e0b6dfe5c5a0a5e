package dev.lopper.operation;

import static dev.lopper.testing.TaskRuns.awaitTaskRuns;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.merge.MergeTesting;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.TestTable;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Behaviour that Google documents, and that only a real project would otherwise show. */
class AsDocumentedIT extends MergeTesting {
  private static final String DAY = "2025-08-20";

  @Test
  void aColumnIsAddedToATaggedTableWithoutThePermissionToTag() {
    TestTable table = table();
    ProtectedTarget target = new ProtectedTarget(sandbox, table.name).create(true);
    table.save();
    try (ArmedFault unused =
        inject(
            table,
            Fault.of(FaultKind.ACCESS_DENIED).permission("bigquery.tables.setCategory").always())) {
      table
          .with(
"""
'columns': [{'name': 'id', 'type': 'INT64'}, {'name': 'created_at', 'type': 'TIMESTAMP'},
  {'name': 'größe x', 'type': 'NUMERIC(10,2)'}, {'name': 'codes', 'type': 'ARRAY<STRING(3)>'},
  {'name': 'select', 'type': 'STRUCT<at RANGE<DATE> NOT NULL, from ARRAY<STRUCT<n BYTES(4)>>>'}]""")
          .save();
    }

    JsonNode fields = target.table("orders").at("/schema/fields");
    assertThat(fields.at("/3/policyTags/names/0").asString()).isEqualTo(ProtectedTarget.TAG);
    assertThat(fields.valueStream().skip(4))
        .containsExactlyElementsOf(
            TestTable.json(
"""
[{'name': 'größe x', 'type': 'NUMERIC', 'mode': 'NULLABLE', 'precision': '10', 'scale': '2'},
 {'name': 'codes', 'type': 'STRING', 'mode': 'REPEATED', 'maxLength': '3'},
 {'name': 'select', 'type': 'RECORD', 'mode': 'NULLABLE', 'fields': [
   {'name': 'at', 'type': 'RANGE', 'mode': 'REQUIRED', 'rangeElementType': {'type': 'DATE'}},
   {'name': 'from', 'type': 'RECORD', 'mode': 'REPEATED', 'fields': [
     {'name': 'n', 'type': 'BYTES', 'mode': 'NULLABLE', 'maxLength': '4'}]}]}]"""));
  }

  @Test
  void theBoundsOfATaggedRangeAreTaggedInTheStagingTable() {
    TestTable table = table().columns("id INT64", "created_at TIMESTAMP", "note RANGE<DATE>");
    ProtectedTarget target = new ProtectedTarget(sandbox, table.name).createWithTaggedRange();
    try (ArmedFault stall = inject(table.save(), Fault.of(FaultKind.STALL_BEFORE).job("LOAD"))) {
      table
          .push("{'op': 'insert', 'after': {'id': 1, 'note': '[2026-01-01, 2026-01-02)'}}")
          .ask("flush");
      awaitTaskRuns().until(() -> stall.fired() == 1);
      String staging =
          bigQuery.tables(table.name).stream()
              .filter(name -> name.startsWith("_lopper_"))
              .findFirst()
              .orElseThrow();
      assertThat(
              target.table(staging).findParents("policyTags").stream()
                  .map(field -> field.get("name").asString()))
          .containsExactly("start", "end");
    }
    table.drained();
  }

  @Test
  void aTableThatIsNotFoundJustAfterItsCreationIsSavedAndMergedInto() {
    TestTable table = table();
    try (ArmedFault fault = inject(table, Fault.of(FaultKind.NEW_TABLE_NOT_FOUND).times(3))) {
      table.save().merge(insert(1, DAY, "new"));
      assertThat(fault.fired()).isEqualTo(3);
    }
    assertThat(table.rows("id")).containsExactly("1");
    assertThat(table.alerts()).isEmpty();
  }

  @Test
  void anEncryptionKeyThatIsReportedWithItsVersionIsGivenToStagingTablesAndCopies() {
    TestTable table = table();
    ProtectedTarget target = new ProtectedTarget(sandbox, table.name).create(false);
    try (ArmedFault unused =
        inject(table, Fault.of(FaultKind.KEY_VERSION_REPORTED).table("orders").always())) {
      table.save().merge(insert(1, DAY, "new"));
      new TableOperations(api, table.route())
          .run("repartition", "{'column': 'created_at', 'granularity': 'MONTHLY'}");
    }
    assertThat(table.rows("id")).containsExactly("1");
    assertThat(target.table("orders").at("/encryptionConfiguration/kmsKeyName").asString())
        .isEqualTo(ProtectedTarget.KEY);
  }

  @Test
  void theConnectionTestFindsAProjectWithoutBillingAndBillsNothing() {
    String dataset = uniqueName();
    bigQuery.createDataset(dataset);
    String test = "/api/v1/destinations/sandbox/test?dataset=" + dataset;
    try (ArmedFault unused =
        sandbox
            .faults()
            .inject(Fault.of(FaultKind.BILLING_NOT_ENABLED).dataset(dataset).always())) {
      assertThat(api.post(test).expect(200).text()).contains("\"ok\":false", "Turn on billing");
    }

    assertThat(api.post(test).expect(200).json().get("ok").asBoolean()).isTrue();
    assertThat(bigQuery.totalBytesBilled(dataset)).isZero();
    assertThat(bigQuery.tables(dataset)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
"""
JOB_ACCESS_DENIED | | roles/bigquery.dataEditor
JOB_ACCESS_DENIED | Access Denied: Table t: User does not have full access to the table due to its row access policies | FILTER USING (TRUE)
JOB_ACCESS_DENIED | Access Denied: BigQuery BigQuery: User has neither fine-grained reader nor masked get permission to get data protected by policy tag "pii" on column t.note | Fine-Grained Reader
JOB_ACCESS_DENIED | Access Denied: Table t: Permission bigquery.tables.setCategory denied | roles/bigquery.dataOwner
JOB_ACCESS_DENIED | Access Denied: BigQuery BigQuery: Cloud KMS Error: Permission cloudkms.cryptoKeyVersions.useToEncrypt denied on resource k | cryptoKeyEncrypterDecrypter
JOB_ACCESS_DENIED | VPC Service Controls: Request is prohibited by organization's policy | perimeter
JOB_TIMEOUT | | less work
BILLING_TIER_EXCEEDED | | less work
""")
  void aHoldGivesTheRemedyForItsOwnCause(FaultKind kind, String message, String remedy) {
    TestTable table = table().save();
    Fault fault = Fault.of(kind).job("MERGE").always().saying(Objects.toString(message, ""));
    try (ArmedFault unused = inject(table, fault)) {
      String reason = table.push(insert(1, DAY, "new")).ask("flush").held();
      assertThat(reason).contains(remedy).doesNotContain("definition");
      assertThat(reason.contains("jobUser")).isEqualTo(remedy.endsWith("dataEditor"));
    }
    api.delete(table.route() + "?force=true");
  }

  @Test
  void everyJobIsLabelledWithItsTableAndPurpose() {
    TestTable table = table().with("'newColumns': 'ADD'").save();
    table.merge(insert(1, DAY, "new"), "{'op': 'insert', 'after': {'id': 2, 'extra': 1}}");
    TableOperations operations = new TableOperations(api, table.route());
    operations.verify("{}");
    operations.run("repartition", "{'column': 'created_at', 'granularity': 'MONTHLY'}");
    table.push(insert(3, DAY, "other")).with("'primaryKey': ['id', 'status']").put();

    List<String> labels =
        bigQuery.lines(
"""
SELECT DISTINCT job_type, (SELECT value FROM UNNEST(labels) WHERE key = 'lopper_table'),
  (SELECT value FROM UNNEST(labels) WHERE key = 'lopper_purpose')
FROM `region-us`.INFORMATION_SCHEMA.JOBS
WHERE destination_table.dataset_id = '%1$s' OR STRPOS(query, 'sandbox.%1$s') > 0"""
                .formatted(table.name));
    assertThat(labels).allMatch(line -> line.contains("|" + table.name + "|"));
    assertThat(labels.stream().map(line -> line.replace("|" + table.name + "|", " ")))
        .contains(
            "LOAD merge",
            "QUERY merge",
            "QUERY add_columns",
            "QUERY verification",
            "QUERY repartition",
            "LOAD key_check",
            "QUERY key_check");
  }
}
