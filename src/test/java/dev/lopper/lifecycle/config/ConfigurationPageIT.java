package dev.lopper.lifecycle.config;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static java.nio.charset.StandardCharsets.UTF_16LE;

import com.microsoft.playwright.Download;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.FilePayload;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;

@Slow
class ConfigurationPageIT extends LopperIT {
  @Test
  void aPastedFileIsPreviewedAndOnlyWhatWasPreviewedIsApplied() {
    TestTable old = new TestTable(api, bigQuery).save().with("'flushInterval': 'PT30S'");
    TestTable added = new TestTable(api, bigQuery);
    String yaml =
        "tables:\n  %s: %s\n  %s: %s"
            .formatted(old.name, old.settings(), added.name, added.settings());
    Page page = browser.open("/configuration");
    Locator report = page.locator("#report");

    page.getByText("Show the YAML").click();
    assertThat(page.locator("#exported pre")).containsText("destinations:");

    page.fill("#yaml", yaml.replace("  ", "\t"));
    page.click("#preview");
    assertThat(report).containsText("Line 2, column 1: YAML is indented with spaces");

    page.fill("#yaml", yaml);
    page.click("#preview");
    assertThat(report).containsText("flushInterval PT1H PT30S");
    browser.screenshot("configuration");

    page.fill("#yaml", yaml.replace("PT30S", "PT40S"));
    page.getByText("Apply 2 changes").click();
    assertThat(report).containsText("changed since the preview");
    api.get(added.route()).expect(404);

    page.getByText("Apply 2 changes").click();
    assertThat(report).containsText("Applied 2 changes");
    assertThat(page.locator("#exported")).containsText(added.name);
    api.get(added.route()).expect(200);
  }

  @Test
  void aDownloadedFileIsUploadedAgainAsNotepadSavesItAndADeletionAsksFirst() {
    Page page = browser.open("/configuration");
    Download download = page.waitForDownload(() -> page.click("a[download]"));
    String exported = api.get("/api/v1/configuration").text();
    Assertions.assertThat(download.path()).hasContent(exported);
    TestTable later = new TestTable(api, bigQuery).save();

    byte[] saved = ("\uFEFF" + exported.replace("\n", "\r\n")).getBytes(UTF_16LE);
    page.setInputFiles("#upload", new FilePayload("lopper.yaml", "application/yaml", saved));
    page.click("#preview");
    assertThat(page.locator("#report")).containsText("No difference");

    page.check("#prune");
    page.click("#preview");
    page.getByText("Apply 1 change").click();
    page.click("#confirm-button");
    assertThat(page.locator("#report")).containsText("Applied 1 change");
    api.get(later.route()).expect(404);
  }
}
