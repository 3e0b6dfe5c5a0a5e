package dev.lopper.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestServiceAccount;
import dev.lopper.testing.TestTable;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What saving a pushed table does to its target and its unmerged changes. */
class SavePlanIT extends LopperIT {
  private TestTable table;

  @BeforeEach
  void describeTable() {
    table = new TestTable(api, bigQuery);
  }

  private static String upsert(int id, String status) {
    return "{'op':'upsert','after':{'id':%d,'created_at':'2026-01-01','status':'%s','note':'n'}}"
        .formatted(id, status);
  }

  private JsonNode validation() {
    return api.post(table.route() + "/validate", table.settings()).expect(200).json();
  }

  private List<String> planned() {
    return validation().path("plan").findValuesAsString("kind");
  }

  private String refusal(int status) {
    return table.put().expect(status).json().get("detail").asString();
  }

  private List<String> columns() {
    return bigQuery.definition(table.name, "orders").getSchema().getFields().stream()
        .map(field -> field.getName())
        .toList();
  }

  @Test
  void validationNamesEachChangeToTheTargetAndTheSaveAnswersWithTheSamePlan() {
    assertThat(planned()).containsExactly("CREATE_TARGET");
    table.save();
    assertThat(planned()).isEmpty();

    table.columns("id INT64", "created_at TIMESTAMP", "total NUMERIC").with("'deletes': 'SOFT'");
    JsonNode plan = validation().get("plan");

    assertThat(plan.toString()).contains("'total' (NUMERIC)", "'_lopper_deleted_at'");
    assertThat(columns()).doesNotContain("total");
    assertThat(table.put().expect(200).json().get("plan")).isEqualTo(plan);
    assertThat(columns()).contains("total");
  }

  @Test
  void aMistypedTargetNeedsAConsentThatIsAuditedAndNotStored() {
    table.save().merge(upsert(1, "a"));
    table.push(upsert(2, "b")).with("'table': 'ordres'");
    String consent = "new-target:sandbox." + table.name + ".ordres";

    assertThat(refusal(409)).contains("1 unmerged change", "\"confirm\": [\"" + consent + "\"]");
    assertThat(validation().get("plan").findValuesAsString("confirm")).containsExactly(consent);
    table.with("'confirm': ['new-target:sandbox." + table.name + ".other']").put().expect(409);
    assertThat(bigQuery.tables(table.name)).doesNotContain("ordres");

    table.with("'confirm': ['" + consent + "']").save().ask("flush").drained();

    assertThat(table.rows("id")).containsExactly("2");
    assertThat(table.alerts()).containsExactly("TARGET_INCOMPLETE");
    assertThat(api.get(table.route()).text()).doesNotContain("confirm");
    assertThat(api.get("/api/v1/audit?subjectName=" + table.name).expect(200).text())
        .contains(consent);
  }

  @Test
  void sendingPendingChangesToAnotherExistingTableNeedsConsent() {
    table.save().push(upsert(1, "a"));
    bigQuery.execute(
        "CREATE TABLE %s.other (id INT64, created_at TIMESTAMP) PARTITION BY DATE(created_at)"
            .formatted(table.name));

    assertThat(table.with("'table': 'other'").put().expect(409).text()).contains("new-target:");
  }

  @Test
  void excludingAColumnAsksOnlyWhileChangesHaveValuesForIt() {
    table.save().push(upsert(1, "a"), "{'op':'update','after':{'id':1,'status':'b'}}");

    table.with("'excludedColumns': ['NOTE']");
    assertThat(refusal(409)).contains("1 unmerged change", "drop-pending-values:NOTE");

    table.ask("flush").drained();
    table.put().expect(200);
    assertThat(table.rows("status, note")).containsExactly("b|n");
  }

  @Test
  void aKeyThatRowsOfTheTargetShareIsRefusedUntilTheyDoNot() {
    table.with("'primaryKey': ['id', 'status'], 'deletes': 'SOFT', 'requirePartitionFilter': true");
    table.save().merge(upsert(1, "a"), upsert(1, "b"), upsert(2, "a"));
    table.merge("{'op':'delete','before':{'id':1,'status':'b'}}");

    table.with("'primaryKey': ['id']");
    assertThat(validation().get("errors").findValuesAsString("field")).contains("primaryKey");
    assertThat(refusal(422)).contains("(id) is not unique in sandbox." + table.name);
    assertThat(bigQuery.queryJobs(table.name + ".orders` AS T\nWHERE"))
        .filteredOn(job -> job.getJobId().getJob().startsWith("lopper_keys_"))
        .hasSize(1);

    bigQuery.execute(
        "UPDATE %s SET id = 3 WHERE status = 'b' AND created_at > '2020-01-01'"
            .formatted(table.target()));
    table.save().merge(upsert(2, "c"));
    assertThat(table.rows("id, status")).containsExactly("1|a", "2|c", "3|b");
  }

  @Test
  void aKeyThatPendingChangesShareIsRefused() {
    table.with("'primaryKey': ['id', 'status']").save().push(upsert(1, "a"), upsert(1, "b"));

    table.with("'primaryKey': ['id']");

    assertThat(refusal(422)).contains("not unique among the pending");
  }

  @Test
  void aPendingChangeMayShareTheNewKeyOnlyWithItsOwnRow() {
    table.with("'primaryKey': ['id', 'status']").save().merge(upsert(1, "a"), upsert(2, "a"));
    table.push(upsert(1, "a"), upsert(3, "a")).with("'primaryKey': ['id']");
    assertThat(validation().get("errors")).isEmpty();

    table.push(upsert(2, "b"));

    assertThat(refusal(422)).contains("with its pending changes");
    assertThat(bigQuery.tables(table.name)).noneMatch(name -> name.contains("_keys_"));
  }

  @Test
  void aKeyThatCannotBeCheckedIsRefused() {
    table.save().merge(upsert(1, "a"));
    table.with("'primaryKey': ['status']");

    Fault outage = Fault.of(FaultKind.JOB_BACKEND_ERROR).dataset(table.name).job("QUERY");
    try (ArmedFault fault = sandbox.faults().inject(outage.always())) {
      table.put().expect(502);
      assertThat(fault.fired()).isPositive();
    }
  }

  @Test
  void aKeyIsRefusedIfItsCheckIsOverTheCapOrMissesPendingRows() {
    table.save().merge(upsert(1, "a"));
    table.push(upsert(2, "a")).with("'primaryKey': ['status']");

    Fault dropped = Fault.of(FaultKind.DROPPED_WRITES).dataset(table.name).job("LOAD");
    try (ArmedFault fault = sandbox.faults().inject(dropped)) {
      table.put().expect(502);
      assertThat(fault.fired()).isOne();
    }

    table.with("'maximumBytesBilled': 1");
    assertThat(refusal(422)).contains("(status) could not be checked in");
  }

  @Test
  void aKeyThatAPendingChangeAltersNeedsConsentSinceItsRowWouldBeDoubled() {
    table.save().merge(upsert(1, "a"), upsert(2, "b"));
    table.push(upsert(1, "a"), upsert(3, "c"));
    table.with("'primaryKey': ['status']");
    assertThat(validation().get("errors")).isEmpty();

    table.push(upsert(2, "d"));

    assertThat(refusal(409)).contains("1 row", "split-rows:status");
    table.with("'primaryKey': ['id', 'status']");
    assertThat(refusal(409)).contains("split-rows:id+status");
  }

  @Test
  void aKeyThatStoredRowsHaveNoValueForNeedsConsent() {
    table.save().merge("{'op':'insert','after':{'id':1}}");

    table.with("'primaryKey': ['id', 'status']");

    assertThat(refusal(409)).contains("NULL in 1 row", "null-keys:id+status");
  }

  @Test
  void aDroppedColumnComesBackOnlyWithConsentAndNotAtAllIfItIsToBeLeftOut() {
    table.save().merge(upsert(1, "a"));
    bigQuery.execute("ALTER TABLE " + table.target() + " DROP COLUMN note");

    assertThat(refusal(409)).contains("dropped or renamed", "add-column:note");

    table.with("'newColumns': 'IGNORE'");
    assertThat(planned()).containsExactly("LEAVE_OUT_COLUMN");
    table.save().merge(upsert(2, "b"));
    table.save();
    assertThat(columns()).doesNotContain("note");

    table.with("'newColumns': 'ADD'").put().expect(409);
    table.with("'confirm': ['add-column:note']").save();
    assertThat(columns()).contains("note");
  }

  @Test
  void aRenamedKeyIsNotAddedBackAndItsNewNameCanBeTheKey() {
    table.with("'newColumns': 'IGNORE'").save().merge(upsert(1, "a"));
    bigQuery.execute("ALTER TABLE " + table.target() + " RENAME COLUMN id TO order_id");

    assertThat(refusal(409)).contains("no key column 'id'");

    table.with("'primaryKey': ['order_id']").save();
    table.merge("{'op':'update','after':{'order_id':1,'status':'b'}}");
    assertThat(columns()).doesNotContain("id");
    assertThat(table.rows("order_id, status")).containsExactly("1|b");
  }

  @Test
  void aTargetInADestinationsNewProjectSaysThatItIsIncomplete() {
    String destination = "/api/v1/destinations/" + table.name;
    try (TestServiceAccount account = new TestServiceAccount()) {
      String key = JsonMapper.shared().writeValueAsString(account.key());
      String body = "{\"project\": \"%s\", \"location\": \"US\", \"serviceAccountKey\": %s}";
      api.put(destination, body.formatted("sandbox", key)).expect(201);
      table.with("'destination': '" + table.name + "'").save().merge(upsert(1, "a"));
      api.put(destination, body.formatted("another-project", key)).expect(200);
      table.push(upsert(2, "b")).ask("flush").held();

      assertThat(planned()).containsExactly("CREATE_TARGET", "LEAVE_INCOMPLETE");
      table.save().drained();

      assertThat(table.status().get("alerts").toString())
          .contains("TARGET_INCOMPLETE", "another-project." + table.name + ".orders is incomplete");

      // The first project still has a table, so nothing is held, and nobody saves.
      api.delete(table.route() + "/alerts/TARGET_INCOMPLETE").expect(204);
      api.put(destination, body.formatted("sandbox", key)).expect(200);
      table.merge(upsert(3, "c"));
      assertThat(table.alerts()).contains("TARGET_INCOMPLETE");
      api.delete(table.route()).expect(204);
      api.delete(destination).expect(204);
    }
  }

  @Slow
  @Test
  void theSettingsFormShowsThePlanAndAsksWithACheckbox() {
    table.save().push(upsert(1, "a"));
    Page page = browser.open("/tables/" + table.name + "/settings");
    page.click("#target-settings summary");
    page.fill("#table", "ordres");
    page.fill("#excludedColumns", "note");
    List<String> plan =
        api.post(
                table.route() + "/validate",
                table.with("'table': 'ordres', 'excludedColumns': ['note']").settings())
            .json()
            .path("plan")
            .findValuesAsString("message");

    page.getByText("Preview", new Page.GetByTextOptions().setExact(true)).click();
    PlaywrightAssertions.assertThat(page.locator("#plan li"))
        .containsText(
            plan.stream().map(step -> step.replace("DAILY", "daily")).toArray(String[]::new));
    page.getByLabel("Stops writing the column").check();
    page.getByText("Save settings").click();
    PlaywrightAssertions.assertThat(page.getByText("Nothing was changed.")).isVisible();
    browser.screenshot("save-plan");
    assertThat(bigQuery.tables(table.name)).doesNotContain("ordres");

    page.getByLabel("Creates the table").check();
    page.getByText("Save settings").click();

    PlaywrightAssertions.assertThat(page.getByText("Saved " + table.name)).isVisible();
    PlaywrightAssertions.assertThat(page.locator("main")).containsText("ordres is incomplete");
    browser.screenshot("save-plan-done");
  }
}
