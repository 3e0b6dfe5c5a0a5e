package dev.lopper.web;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.bigquery.TimePartitioning;
import com.microsoft.playwright.Page;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestPostgres;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

@Slow
class AddTablePageIT extends ConsoleIT {
  private static final String FORM = "/tables/new?destination=sandbox";

  @Test
  void aTableIsPickedFromTheDestinationWithItsKeyAndPartitioningPrefilled() {
    bigQuery.createTable(
        name, name, "uuid STRING, born DATE, seen TIMESTAMP", "seen", TimePartitioning.Type.MONTH);
    Page page = browser.open(FORM);

    pick(page, "Dataset", name);
    pick(page, "Table", name);

    assertThat(field(page, "uuid")).isChecked();
    assertThat(field(page, "Partition column")).hasValue("seen");
    assertThat(field(page, "Granularity")).hasValue("MONTHLY");
    button(page, "Add table").click();
    assertThat(page.getByText("No merges yet")).isVisible();
    assertThat(theSwitch(page)).isChecked();
    assertThat(settings().get("primaryKey").toString()).isEqualTo("[\"uuid\"]");
  }

  @Test
  void aNewTableIsDeclaredAndARefusalKeepsWhatWasTyped() {
    Page page = browser.open(FORM);
    redrawing(page, () -> field(page, "Create a new one").check());
    field(page, "Dataset").fill(name);
    field(page, "Table").fill(name);
    redrawing(
        page, () -> field(page, "Columns").fill("id INT64\nday DATE\nseen TIMESTAMP\nx BLOB"));
    assertThat(theSwitch(page)).not().isChecked();
    field(page, "Partition column").selectOption("seen");
    assertThat(theSwitch(page)).isChecked();
    field(page, "Granularity").selectOption("HOURLY");
    field(page, "Partition column").selectOption("day");
    assertThat(page.getByText("a DATE has no hours")).isVisible();
    assertThat(field(page, "Granularity")).hasValue("DAILY");
    field(page, "Granularity").selectOption("YEARLY");

    button(page, "Add table").click();
    assertThat(notes(page, "columns")).containsText("'BLOB' is not one");
    page.waitForLoadState();
    redrawing(page, () -> field(page, "Columns").fill("id INT64 NOT NULL\nday DATE"));
    button(page, "Add table").click();

    assertThat(page.getByText("Added " + name)).isVisible();
    TimePartitioning created = bigQuery.definition(name, name).getTimePartitioning();
    assertThat(created.getField()).isEqualTo("day");
    assertThat(created.getType()).isEqualTo(TimePartitioning.Type.YEAR);
  }

  @Test
  void aSourcesTableSuppliesTheColumnsTheKeyAndAPartitionColumn() {
    TestPostgres server = TestPostgres.shared();
    String database = server.createDatabase();
    server.jdbc(database).sql("CREATE TABLE first (id int PRIMARY KEY)").update();
    server
        .jdbc(database)
        .sql("CREATE TABLE second (code text PRIMARY KEY, created_at timestamptz NOT NULL)")
        .update();
    api.put(
            "/api/v1/sources/" + name,
            """
            {"type": "POSTGRES", "host": "%s", "port": %d, "database": "%s", "user": "%s", "password": "%s"}"""
                .formatted(
                    server.host(), server.port(), database, server.user(), server.password()))
        .expect(201);
    Page page = browser.open(FORM + "&pick=new&dataset=" + name + "&name=" + name);

    pick(page, "Changes come from", name);
    pick(page, "Source table", "public.first");
    pick(page, "Source table", "public.second");

    assertThat(field(page, "Table")).hasValue("second");
    assertThat(field(page, "code")).isChecked();
    assertThat(field(page, "Partition column")).hasValue("created_at");
    button(page, "Add table").click();
    assertThat(page.locator("#table-header")).containsText("public.second of " + name);
    JsonNode added = settings();
    page.navigate(address + "/settings");
    button(page, "Save settings").click();
    assertThat(page.getByText("Saved " + name)).isVisible();
    assertThat(settings()).isEqualTo(added);
    api.delete(route + "?force=true").expect(204);
    api.delete("/api/v1/sources/" + name);
  }

  @Test
  void aNewTableIsAcceptedWithTheFormsOwnDefaults() {
    Page page = browser.open(FORM);
    redrawing(page, () -> field(page, "Create a new one").check());
    button(page, "Add table").click();
    for (String required : List.of("dataset", "table", "columns", "primaryKey")) {
      assertThat(notes(page, required).locator(".field-error")).isVisible();
    }
    page.waitForLoadState();

    field(page, "Dataset").fill(name);
    field(page, "Table").fill(name);
    redrawing(page, () -> field(page, "Columns").fill("id INT64\nseen TIMESTAMP"));
    redrawing(page, () -> field(page, "Pick one that exists").check());
    redrawing(page, () -> field(page, "Create a new one").check());
    assertThat(field(page, "Columns")).hasValue("id INT64\nseen TIMESTAMP");
    field(page, "Dataset").fill(name);
    field(page, "Table").fill(name);
    button(page, "Add table").click();

    assertThat(page.getByText("Added " + name)).isVisible();
  }

  @Test
  void creatingATableUnderATakenNameLeavesTheExistingOneAlone() {
    bigQuery.createTable(name, name, "id INT64");
    Page page = browser.open(FORM + "&pick=new&dataset=" + name + "&table=" + name);
    redrawing(page, () -> field(page, "Columns").fill("id INT64\nextra STRING"));

    button(page, "Add table").click();

    assertThat(notes(page, "table")).containsText("BigQuery has this table");
    assertThat(bigQuery.definition(name, name).getSchema().getFields()).hasSize(1);
  }

  @Test
  void aLinkPrefillsTheFormAndATableMayBeNamedNew() {
    bigQuery.createTable(name, "new", "id INT64, note STRING");
    Page page = browser.open(FORM + "&dataset=" + name + "&table=new");
    assertThat(page.getByText("This table is not partitioned")).isVisible();

    button(page, "Add table").click();

    assertThat(page).hasURL(api.url() + "/tables/new");
    assertThat(theSwitch(page)).isDisabled();
    page.navigate(FORM + "&dataset=" + name + "&table=new");
    button(page, "Add table").click();
    assertThat(notes(page, "name")).containsText("Give another name");
    api.delete("/api/v1/tables/new").expect(204);
    page.navigate("/tables/new");
    assertThat(page.locator("h1")).hasText("Add a table");
  }
}
