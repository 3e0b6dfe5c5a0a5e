package dev.lopper.bigquery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lopper.run.JobStatement;
import dev.lopper.run.Runs;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.table.Tables;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.TestServiceAccount;
import dev.lopper.testing.TestTable;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The path to real BigQuery, with the sandbox as its endpoint and a token server on loopback. */
class DestinationsIT extends LopperIT {
  private final String name = uniqueName();
  private final String route = "/api/v1/destinations/" + name;
  private final TestServiceAccount account = new TestServiceAccount();

  @Autowired JdbcClient jdbc;
  @Autowired Runs runs;
  @Autowired Tables tables;

  @AfterEach
  void stopServingTokens() {
    account.close();
  }

  private String withKey(String location) {
    return JsonMapper.shared()
        .writeValueAsString(
            Map.of(
                "project",
                "sandbox",
                "location",
                location,
                "billingProject",
                "payer",
                "stagingDataset",
                name,
                "serviceAccountKey",
                account.key()));
  }

  @Test
  void aKeyIsEncryptedAtRestNeverReturnedAndKeptWhenLeftOut() {
    String created = api.put(route, withKey("US")).expect(201).text();
    String replaced = api.put(route, created.replace("6.25", "5")).expect(200).text();
    assertThat(replaced).contains("lopper@sandbox.example", "\"pricePerTib\":5");
    String stored =
        jdbc.sql("SELECT sealed_key FROM destination WHERE name = ?")
            .param(name)
            .query(String.class)
            .single();
    assertThat(
            created
                + replaced
                + api.get("/api/v1/destinations").text()
                + api.get("/api/v1/audit").expect(200).text()
                + stored)
        .doesNotContain(account.secret(), "PRIVATE KEY");
    api.delete(route).expect(204);
    api.get(route).expect(404);
  }

  @Test
  void badSettingsAreNamedAndNothingIsSaved() {
    JsonNode errors =
        api.put(
                route,
                "{\"project\": \"My Project\", \"serviceAccountKey\": {\"type\": \"external_account\"}}")
            .expect(422)
            .json();
    assertThat(errors.get("errors").findValuesAsString("field"))
        .containsExactlyInAnyOrder("project", "location", "serviceAccountKey");
    api.get(route).expect(404);
  }

  @Test
  void aMergeUsesTheKeyThePayingProjectAndTheStagingDatasetAndLinksToGooglesConsole() {
    api.put(route, withKey("US")).expect(201);
    TestTable table = new TestTable(api, bigQuery).with("'destination': '" + name + "'").save();
    JsonNode merge = table.merge("{'op': 'insert', 'after': {'id': 1}}");
    JsonNode job = merge.get("jobs").get(1);
    assertThat(account.tokensAskedFor()).isPositive();
    assertThat(merge.get("modelled").asBoolean()).isFalse();
    assertThat(job.get("sql").asString()).contains("USING `sandbox." + name + "._lopper_");
    assertThat(job.get("link").asString())
        .isEqualTo(
            "https://console.cloud.google.com/bigquery?project=payer&j=bq:US:"
                + job.get("jobId").asString()
                + "&page=queryresults");
    assertThat(table.rows("id")).containsExactly("1");
    api.delete(route).expect(409);
    api.delete(table.route()).expect(204);
    api.delete(route).expect(204);
  }

  @Test
  void aJobWhoseOutcomeIsUnknownDoesNotRunAgainInAnotherPayingProject() {
    api.put(route, withKey("US")).expect(201);
    TestTable table = new TestTable(api, bigQuery).with("'destination': '" + name + "'").save();
    long run = runs.start(tables.get(table.name), "TEST");
    JobStatement insert =
        JobStatement.writing(
            "INSERT", "INSERT sandbox." + table.target() + " (id) VALUES (1)", null);
    try (ArmedFault fault =
        sandbox
            .faults()
            .inject(
                Fault.of(FaultKind.UNAVAILABLE).call("jobs.get").containing(table.name).always())) {
      sandbox
          .faults()
          .inject(Fault.of(FaultKind.UNAVAILABLE_AFTER).job("INSERT").containing(table.name));
      assertThatThrownBy(() -> runs.journal(runs.get(run)).execute("once", insert))
          .isInstanceOf(BigQueryFailureException.class);
      assertThat(fault.fired()).isEqualTo(1);
    }

    api.put(route, withKey("US").replace("payer", "another-payer")).expect(200);

    assertThat(runs.journal(runs.get(run)).execute("once", insert).figures().inserted())
        .isEqualTo(1);
    assertThat(table.rows("id")).containsExactly("1");
    runs.end(run, null);
    runs.close(run);
    api.delete(table.route()).expect(204);
    api.delete(route).expect(204);
  }

  @Test
  void aRevokedKeyIsItsOwnClearError() {
    account.revoke();
    api.put(route, withKey("US")).expect(201);
    assertThat(api.post(route + "/test").expect(200).text())
        .contains("\"ok\":false", "valid service-account key");
    assertThat(
            new TestTable(api, bigQuery)
                .with("'destination': '" + name + "'")
                .put()
                .expect(422)
                .text())
        .contains("valid service-account key");
    api.delete(route).expect(204);
  }

  @Test
  void aDatasetInAnotherLocationIsRefused() {
    api.put(route, withKey("EU")).expect(201);
    TestTable table = new TestTable(api, bigQuery).with("'destination': '" + name + "'");
    bigQuery.createDataset(table.name);
    assertThat(table.put().expect(422).text()).contains("The dataset is in US", "jobs in EU");
    api.delete(route).expect(204);
  }

  @Test
  void aTestOfTheConnectionNamesTheMissingPermissionAndLeavesNothingBehind() {
    bigQuery.createDataset(name);
    String test = "/api/v1/destinations/sandbox/test?dataset=" + name;
    assertThat(api.post(test).expect(200).json().get("ok").asBoolean()).isTrue();
    for (String permission :
        new String[] {"bigquery.tables.create", "bigquery.tables.updateData"}) {
      try (ArmedFault fault =
          sandbox
              .faults()
              .inject(
                  Fault.of(FaultKind.ACCESS_DENIED)
                      .dataset(name)
                      .permission(permission)
                      .always())) {
        JsonNode report = api.post(test).expect(200).json();
        assertThat(report.get("ok").asBoolean()).as("with %s", fault).isFalse();
        assertThat(
                report.findValues("missingPermissions").stream()
                    .flatMap(JsonNode::valueStream)
                    .map(JsonNode::asString))
            .containsExactly(permission);
      }
    }
    assertThat(bigQuery.tables(name)).isEmpty();
  }
}
