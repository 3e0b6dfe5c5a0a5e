package dev.lopper.operation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.merge.MergeTesting;
import dev.lopper.merge.history.HistoryWorker;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.table.Tables;
import dev.lopper.testing.TestServiceAccount;
import dev.lopper.testing.TestTable;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class ProtectedHistoryIT extends MergeTesting {
  @Autowired private HistoryWorker worker;
  @Autowired private Tables tables;
  @AutoClose private final TestServiceAccount account = new TestServiceAccount();

  private TestTable stagedApart(String mode) {
    TestTable table = table().with("'mode': '" + mode + "'");
    api.put(
            "/api/v1/destinations/" + table.name,
            JsonMapper.shared()
                .writeValueAsString(
                    Map.of(
                        "project",
                        "sandbox",
                        "location",
                        "US",
                        "stagingDataset",
                        table.name + "_staging",
                        "serviceAccountKey",
                        account.key())))
        .expect(201);
    return table.with("'destination': '" + table.name + "'");
  }

  @ParameterizedTest
  @ValueSource(strings = {"HISTORY", "APPEND"})
  void theHistoryHasTheKeyTagsAndPoliciesOfItsTable(String mode) {
    TestTable table = stagedApart(mode);
    ProtectedTarget target =
        new ProtectedTarget(sandbox, table.name)
            .create(true)
            .addRowPolicy("all", "allAuthenticatedUsers", "TRUE");
    table.save().merge(insert(1, "2026-03-01", "new"));

    JsonNode history = target.table("orders__history");
    assertThat(history.at("/encryptionConfiguration/kmsKeyName").asString())
        .isEqualTo(ProtectedTarget.KEY);
    assertThat(history.at("/schema/fields/3/policyTags/names/0").asString())
        .isEqualTo(ProtectedTarget.TAG);
    assertThat(target.rowPolicies("orders__history"))
        .containsExactly("all|allAuthenticatedUsers|TRUE");
    assertThat(history.get("numRows").asString()).isEqualTo("1");
  }

  @Test
  void aPolicyThatIsAddedLaterReachesTheHistoryWithoutAChange() {
    TestTable table = stagedApart("HISTORY");
    ProtectedTarget target = new ProtectedTarget(sandbox, table.name).create(false);
    table.save();
    target.addRowPolicy("all", "user:lopper@example.com", "TRUE");

    worker.protect(tables.get(table.name));

    assertThat(target.rowPolicies("orders__history"))
        .isEqualTo(target.rowPolicies("orders"))
        .hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"bigquery.tables.setCategory", "bigquery.rowAccessPolicies.create"})
  void theModeIsRefusedIfLopperMayNotProtectTheHistory(String permission) {
    TestTable table = stagedApart("HISTORY");
    new ProtectedTarget(sandbox, table.name)
        .create(true)
        .addRowPolicy("all", "user:lopper@example.com", "TRUE");
    inject(table, Fault.of(FaultKind.ACCESS_DENIED).permission(permission).always());

    assertThat(table.put().expect(422).json().at("/errors/0/field").asString()).isEqualTo("mode");
    assertThat(bigQuery.tables(table.name)).containsExactly("orders");
  }
}
