package dev.lopper.web;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Page;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestServiceAccount;
import org.junit.jupiter.api.Test;

@Slow
class DestinationPagesIT extends ConsoleIT {
  @Test
  void aDestinationIsAddedEditedAndDeletedAndItsKeyIsNeverShown() {
    String secret = TestServiceAccount.PRIVATE_KEY;
    String key =
        """
        {"type": "service_account", "client_id": "1", "client_email": "merger@example.com",
         "private_key_id": "1", "token_uri": "http://127.0.0.1:1/token",
         "private_key": "-----BEGIN PRIVATE KEY-----\\n%s\\n-----END PRIVATE KEY-----\\n"}"""
            .formatted(secret);
    Page page = browser.open("/destinations");
    page.getByText("Add a destination").click();
    field(page, "Name").fill(name);
    field(page, "Project ID").fill("not a project");
    field(page, "Service account key").fill(key);

    button(page, "Add destination").click();
    assertThat(notes(page, "project")).containsText("Google Cloud project's ID");
    assertThat(page.content()).doesNotContain(secret);
    field(page, "Project ID").fill("example-project");
    field(page, "Service account key").fill(key);
    button(page, "Add destination").click();
    assertThat(page.getByText("Added " + name)).isVisible();
    field(page, "Price of a TiB").fill("$7.50");
    button(page, "Save").click();

    assertThat(page.getByText("Saved " + name)).isVisible();
    assertThat(page.content()).contains("merger@example.com").doesNotContain(secret);
    assertThat(api.get("/api/v1/destinations/" + name).json().get("pricePerTib").asDouble())
        .isEqualTo(7.5);
    page.waitForLoadState();
    button(page, "Delete").click();
    button(page, "Delete destination").click();
    assertThat(page.getByText("Deleted " + name)).isVisible();
    api.get("/api/v1/destinations/" + name).expect(404);
  }

  @Test
  void testingAConnectionNamesThePermissionThatIsMissing() {
    bigQuery.createDataset(name);
    Page page = browser.open("/destinations/sandbox/settings");
    field(page, "Dataset").fill(name);

    button(page, "Test connection").click();
    assertThat(page.locator("#report")).containsText("The connection works.");

    Fault denial =
        Fault.of(FaultKind.ACCESS_DENIED)
            .permission("bigquery.tables.create")
            .dataset(name)
            .call("tables.insert");
    try (ArmedFault ignored = sandbox.faults().inject(denial)) {
      button(page, "Test connection").click();
      assertThat(page.locator("#report")).containsText("Missing bigquery.tables.create");
    }
  }
}
