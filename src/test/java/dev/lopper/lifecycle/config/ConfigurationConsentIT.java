package dev.lopper.lifecycle.config;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Page;
import dev.lopper.support.FieldProblem;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import tools.jackson.databind.JsonNode;

/** A file has the same plan as a request, and consents in the same way. */
@Slow
class ConfigurationConsentIT extends LopperIT {
  private static final String ROUTE = "/api/v1/configuration";

  @Autowired private Configurator configurator;
  private TestTable table;
  private String consent;

  @BeforeEach
  void mistypeTheTarget() {
    table = new TestTable(api, bigQuery).save().push("{'op':'insert','after':{'id':1}}");
    table.with("'table': 'ordres'");
    consent = "new-target:sandbox." + table.name + ".ordres";
  }

  private String file() {
    return "tables:\n  " + table.name + ": " + table.settings();
  }

  @Test
  void aPreviewShowsThePlanAndOnlyAFileThatConsentsIsApplied() {
    JsonNode preview = api.post(ROUTE + "?dryRun=true", file()).expect(200).json();
    JsonNode validation = api.post(table.route() + "/validate", table.settings()).json();

    assertThat(preview.at("/changes/0/plan")).isNotEmpty().isEqualTo(validation.get("plan"));
    assertThat(preview.at("/errors/0/message").asString()).contains(consent);
    api.post(ROUTE, file()).expect(422);

    table.with("'confirm': ['" + consent + "']");
    Page page = browser.open("/configuration");
    page.fill("textarea[name=yaml]", file());
    page.getByText("Preview", new Page.GetByTextOptions().setExact(true)).click();
    page.getByText("Creates the table").waitFor();
    browser.screenshot("configuration-plan");
    page.getByText("Apply 1 change").click();
    page.getByText("Applied 1 change").waitFor();

    assertThat(api.post(ROUTE, file()).expect(200).json().get("unchanged").asInt()).isOne();
    assertThat(api.get(ROUTE).text()).doesNotContain(consent);
  }

  @Test
  void theStartupFileNeedsConsentToo() {
    assertThat(atStart()).singleElement().asString().contains(consent);
    assertThat(bigQuery.tables(table.name)).doesNotContain("ordres");

    table.with("'confirm': ['" + consent + "']");

    assertThat(atStart()).isEmpty();
    assertThat(bigQuery.tables(table.name)).contains("ordres");
  }

  private List<FieldProblem> atStart() {
    ConfigurationFile file = ConfigurationFile.mounted(file(), Map.of());
    return configurator.applyWhatItCan(file, new HashSet<>()).errors();
  }
}
