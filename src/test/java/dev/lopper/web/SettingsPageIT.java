package dev.lopper.web;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Page;
import dev.lopper.testing.Slow;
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
    field(page, "The partition column is stable").uncheck();
    button(page, "Save settings").click();

    assertThat(page.getByText("Saved " + name)).isVisible();
    assertThat(page.getByText("With soft deletes")).isVisible();
    assertThat(settings()).isEqualTo(expected);
  }

  @Test
  void errorsAppearBesideTheirFieldsAndTypedValuesAreKept() {
    createTable("");
    Page page = browser.open(address + "/settings");
    field(page, "Flush interval").fill("1s");
    field(page, "Key").fill("nope");

    button(page, "Save settings").click();

    assertThat(notes(page, "flushInterval")).containsText("Give from PT5S to 7 days");
    assertThat(notes(page, "primaryKey")).containsText("no column 'nope'");
    assertThat(field(page, "Flush interval")).isFocused();
    assertThat(field(page, "Key")).hasValue("nope");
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
    button(page, "Delete table").click();
    assertThat(page.getByText("Changes have arrived meanwhile")).isVisible();
    page.waitForLoadState();
    button(page, "Delete").click();
    assertThat(page.locator("dialog")).containsText("not merged yet will be lost: 1");
    button(page, "Delete table").click();

    assertThat(page.getByText("Deleted " + name)).isVisible();
    api.get(route).expect(404);
    assertThat(bigQuery.tables(name)).containsExactly("events");
  }
}
