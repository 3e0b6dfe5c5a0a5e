package dev.lopper.web;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Page;
import dev.lopper.testing.Hashes;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

@Slow
class SettingsPageIT extends ConsoleIT {
  @Test
  void neitherFormLosesASettingThatItWasNotAskedToChange() {
    api.put(
            route,
            """
            {"destination": "sandbox", "dataset": "%s", "table": "t", "primaryKey": ["b", "a"],
             "columns": [{"name": "a", "type": "INT64", "nullable": false}, {"name": "b", "type": "STRING"},
                         {"name": "at", "type": "TIMESTAMP", "encoding": "EPOCH_MILLIS"},
                         {"name": "who", "type": "STRUCT", "fields": [{"name": "n", "type": "STRING"}]}],
             "mergePredicate": {"column": "at", "granularity": "MONTHLY", "stable": true},
             "keyIndex": false, "trustInserts": true, "deletes": "SOFT", "flushInterval": "PT1M31S",
             "maximumBytesBilled": 123456789012, "excludedColumns": ["secret"], "newColumns": "IGNORE",
             "onTruncate": "APPLY", "onSchemaChange": "CONTINUE", "clustering": ["b"],
             "mode": "HISTORY", "metadataColumns": {"syncedAt": "synced"}, "liveView": {"mergeInterval": "PT6H1S"},
             "hashing": {"columns": ["b"], "secret": "a secret of the privacy team"},
             "partitionExpiry": "P400D", "requirePartitionFilter": true}"""
                .formatted(name))
        .expect(201);
    ObjectNode expected = (ObjectNode) settings();
    expected.withObject("mergePredicate").put("enabled", true).put("stable", false);
    expected.put("version", expected.get("version").asInt() + 2);

    Page page = browser.open(address);
    theSwitch(page).click();
    assertThat(page.locator("#predicate")).containsText("On: a merge reads only");
    assertThat(settings().at("/mergePredicate/stable").asBoolean()).isTrue();
    page.navigate(address + "/settings");
    browser.screenshot("settings");
    unfold(page, "Cost controls");
    field(page, "The partition column is stable").uncheck();
    button(page, "Save settings").click();

    assertThat(page.getByText("Saved " + name)).isVisible();
    assertThat(page.getByText("With soft deletes")).isVisible();
    assertThat(settings()).isEqualTo(expected);
  }

  @Test
  void privacyAndMetadataAreSetAndTheSecretIsKeptWithoutBeingShown() {
    TestTable table = new TestTable(api, bigQuery).save();
    Page page = browser.open("/tables/" + table.name + "/settings");
    unfold(page, "Privacy");
    field(page, "Only these columns").fill("id, created_at, note");
    field(page, "Hashed columns").fill("note");
    field(page, "Hashing secret").fill("the pepper of this form");
    button(page, "Save settings").click();
    assertThat(page.getByText("Saved " + table.name)).isVisible();
    table.awaitStatus(status -> status.get("operation").isNull());

    unfold(page, "Privacy");
    unfold(page, "Metadata columns");
    field(page, "Synced at").fill("_synced");
    browser.screenshot("settings-privacy");
    assertThat(page.content()).contains("One is stored").doesNotContain("pepper");
    button(page, "Save settings").click();
    await().until(() -> api.get(table.route()).text().contains("_synced"));
    table.merge("{'op': 'insert', 'after': {'id': 1, 'status': 'left out', 'note': 'a'}}");
    assertThat(table.rows("status, note, _synced IS NULL"))
        .containsExactly("null|" + Hashes.hmac("the pepper of this form", "a") + "|false");
  }

  @Test
  void errorsAppearBesideTheirFieldsAndTypedValuesAreKept() {
    createTable("");
    Page page = browser.open(address + "/settings");
    field(page, "Flush interval").fill("1s");
    unfold(page, "Key and columns");
    field(page, "Key").fill("nope");
    unfold(page, "Cost controls");
    field(page, "Maximum bytes billed").fill("lots");

    button(page, "Save settings").click();

    assertThat(notes(page, "flushInterval")).containsText("Give from 5 seconds to 7 days");
    assertThat(notes(page, "primaryKey")).containsText("no column 'nope'");
    assertThat(field(page, "Flush interval")).isFocused();
    assertThat(field(page, "Key")).hasValue("nope");
    assertThat(notes(page, "maximumBytesBilled").getByText("Write a size")).isVisible();
    browser.screenshot("settings-refused");
  }

  @Test
  void aLiveUpdateKeepsAHalfFilledFormAndAnOutdatedFormIsRefused() {
    createTable("");
    Page page = browser.open(address + "/settings");
    field(page, "Flush interval").fill("9m");

    api.post(route + "/pause").expect(202);
    api.put(route, settings().toString().replace("PT5M", "PT7M")).expect(200);

    assertThat(page.locator("h1")).containsText("Paused");
    assertThat(field(page, "Flush interval")).hasValue("9m");
    assertThat(field(page, "Flush interval")).isFocused();
    button(page, "Save settings").click();
    assertThat(page.getByText("has changed since you read it")).isVisible();
    assertThat(settings().get("flushInterval").asString()).isEqualTo("PT7M");
  }

  @Test
  void deletingNeverLosesChangesThatItsConfirmationDidNotMention() {
    createTable("");
    api.post(route + "/pause").expect(202);
    Page page = browser.open(address + "/settings");
    push("{\"op\": \"insert\", \"after\": {\"id\": 1}}");
    button(page, "Delete").click();
    assertThat(page.locator("#delete-table")).containsText("1 unmerged change will be lost");
    push("{\"op\": \"insert\", \"after\": {\"id\": 2}}");

    button(page, "Delete table").click();
    assertThat(page.getByText("Changes have arrived meanwhile")).isVisible();
    assertThat(page.locator("#delete-table")).containsText("2 unmerged changes will be lost");
    button(page, "Delete table").click();

    assertThat(page.getByText("Deleted " + name)).isVisible();
    api.get(route).expect(404);
    assertThat(bigQuery.tables(name)).containsExactly("events");
  }

  @Test
  void leavingUnsavedEditsAsksFirstAndSavingDoesNot() {
    createTable("");
    Page page = browser.open(address + "/settings");
    List<String> asked = new ArrayList<>();
    page.onDialog(
        dialog -> {
          asked.add(dialog.type());
          dialog.dismiss();
        });
    Runnable leave =
        () -> {
          int before = asked.size();
          page.evaluate("setTimeout(() => document.getElementById('tab-merges').click())");
          page.waitForCondition(() -> asked.size() > before);
        };

    field(page, "Flush interval").click();
    field(page, "Flush interval").fill("1s");
    leave.run();
    button(page, "Save settings").click();
    assertThat(notes(page, "flushInterval")).containsText("out of range");
    page.waitForLoadState();
    field(page, "Flush interval").click();
    leave.run();
    field(page, "Flush interval").fill("9m");
    button(page, "Save settings").click();
    assertThat(page.getByText("Saved " + name)).isVisible();
    page.click("#tab-merges");

    assertThat(page).hasURL(api.url() + address + "/merges");
    assertThat(asked).containsExactly("beforeunload", "beforeunload");
  }
}
