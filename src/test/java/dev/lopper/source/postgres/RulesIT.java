package dev.lopper.source.postgres;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Page;
import dev.lopper.lifecycle.TableLifecycle;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.table.Precondition;
import dev.lopper.table.SettingsBuilder;
import dev.lopper.table.SettingsStore;
import dev.lopper.table.SourceRef;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.transaction.support.TransactionTemplate;
import tools.jackson.databind.JsonNode;

@Slow
class RulesIT extends LopperIT {
  @Autowired private TableLifecycle lifecycle;
  @Autowired private SettingsStore store;
  @Autowired private TransactionTemplate transaction;

  private Shop shop;
  private String app;

  @BeforeEach
  void openShop() {
    shop = new Shop(api, bigQuery);
    app = uniqueName();
    run("CREATE SCHEMA $S");
  }

  @AfterEach
  void closeShop() {
    shop.close();
  }

  private void run(String sql) {
    shop.run(sql.replace("$S", app));
  }

  private JsonNode settingsOf(String table) {
    return api.get("/api/v1/tables/" + shop.replicated().get(app + "." + table)).expect(200).json();
  }

  private List<String> rows(String table, String columns) {
    return bigQuery.lines(
        "SELECT %s FROM `%s`.`%s` ORDER BY 1"
            .formatted(columns, shop.name, settingsOf(table).get("table").asString()));
  }

  @Test
  void aRuleAddsWhatItCanAndHarmsNothing() {
    run(
        """
    CREATE TABLE $S.orders (id int PRIMARY KEY, created_at timestamptz NOT NULL DEFAULT now());
    CREATE TABLE $S.users (id int PRIMARY KEY, password text);
    CREATE TABLE $S."a b" (id int PRIMARY KEY); CREATE TABLE $S.a_b (id int PRIMARY KEY);
    CREATE TABLE $S.tmp_x (id int PRIMARY KEY); CREATE TABLE $S.taken (id int PRIMARY KEY);
    CREATE TABLE $S.log (line text);
    INSERT INTO $S.orders VALUES (1); INSERT INTO $S.users VALUES (1, 'sesame');
    INSERT INTO $S."a b" VALUES (2); INSERT INTO $S.a_b VALUES (3); INSERT INTO $S.taken VALUES (4)""");
    TestTable other =
        new TestTable(api, bigQuery)
            .columns("id INT64", "created_at TIMESTAMP")
            .with("'dataset': '%s', 'table': '%s__taken'".formatted(shop.name, app))
            .save();
    other.merge("{'op':'insert','after':{'id':99}}");
    api.delete(other.route()).expect(204);

    shop.replicate(
        "'tables': '%1$s.*', 'except': ['%1$s.tmp_*'], 'settings': {'deletes': 'SOFT', 'excludedColumns': ['password']}"
            .formatted(app));
    shop.sync();

    assertThat(shop.replicated())
        .containsOnlyKeys(app + ".orders", app + ".users", app + ".\"a b\"", app + ".a_b");
    assertThat(rows("\"a b\"", "id")).containsExactly("2");
    assertThat(rows("a_b", "id")).containsExactly("3");
    assertThat(rows("users", "*").toString()).contains("1").doesNotContain("sesame");
    assertThat(settingsOf("orders").toString())
        .contains("\"enabled\":true", "\"column\":\"created_at\"", "SOFT");
    assertThat(shop.skipped()).hasSize(2);
    assertThat(shop.skipped().get(app + ".log")).contains("no primary key");
    assertThat(shop.skipped().get(app + ".taken")).contains("exists already");
    assertThat(bigQuery.lines("SELECT id FROM %s.%s__taken".formatted(shop.name, app)))
        .containsExactly("99");

    api.delete("/api/v1/tables/" + settingsOf("a_b").get("name").asString()).expect(204);
    bigQuery.execute("DROP TABLE %s.%s__taken".formatted(shop.name, app));
    run(
        """
    ALTER TABLE $S.log ADD PRIMARY KEY (line); INSERT INTO $S.log VALUES ('x');
    ALTER TABLE $S.users RENAME TO people; ALTER TABLE $S.a_b RENAME TO still_deleted;
    ALTER TABLE $S.orders ADD password text; UPDATE $S.orders SET password = 'sesame';
    CREATE TABLE $S.fresh (id int PRIMARY KEY); INSERT INTO $S.fresh VALUES (5)""");
    shop.sync();

    assertThat(rows("fresh", "id")).containsExactly("5");
    assertThat(rows("log", "line")).containsExactly("x");
    assertThat(rows("orders", "*").toString()).doesNotContain("sesame");
    assertThat(shop.replicated())
        .containsEntry(app + ".people", app + "__users")
        .doesNotContainKey(app + ".still_deleted");
    assertThat(shop.skipped().get(app + ".still_deleted")).contains("deleted");
  }

  @Test
  void aFileKeepsARulesTablesAndOutranksItsSettings() {
    run("CREATE TABLE $S.one (id int PRIMARY KEY); CREATE TABLE $S.two (id int PRIMARY KEY)");
    shop.with("'replicate': [{'tables': '*', 'destination': 'none', 'dataset': 'd'}]")
        .connectAs("u", "p")
        .expect(422);
    String file =
        """
    sources:
      %1$s:
        {type: POSTGRES, host: "%3$s", port: %4$d, database: %1$s, user: %5$s,
         replicate: [{tables: "%2$s.*", destination: sandbox, dataset: %1$s, settings: {keyIndex: false}}]}
    tables:
      %2$s: {destination: sandbox, dataset: %1$s, table: own, source: {name: %1$s, table: %2$s.one}}
    """
            .formatted(shop.name, app, shop.server.host(), shop.server.port(), shop.server.user());
    api.post("/api/v1/configuration", file).expect(200);
    shop.sync();

    assertThat(shop.replicated()).isEqualTo(Map.of(app + ".one", app, app + ".two", app + "__two"));
    assertThat(settingsOf("two").get("keyIndex").asBoolean()).isFalse();
    assertThat(
            api.post("/api/v1/configuration?dryRun=true&prune=true", file)
                .expect(200)
                .json()
                .get("changes")
                .toString())
        .doesNotContain(app);
    String export = api.get("/api/v1/configuration").text();
    assertThat(export).contains(app + ".*");
    assertThat(api.post("/api/v1/configuration?dryRun=true", export).text())
        .doesNotContain(shop.name);
    api.put(shop.path(), api.get(shop.path()).text()).expect(200);
  }

  @Test
  void theConsoleEditsRulesAtAPhonesWidth() {
    run(
        "CREATE TABLE $S.orders (id int PRIMARY KEY, created_at date NOT NULL); CREATE TABLE $S.a_log_with_a_rather_long_name (line text)");
    shop.with("'replicate': []");
    Page page = browser.open("/sources/" + shop.name + "/tables");
    page.setViewportSize(375, 800);
    browser.screenshot("source-add-tables-phone");
    assertThat(
            page.evaluate(
                "[...document.querySelectorAll('html, .table-scroll')].every(e => e.scrollWidth <= e.clientWidth)"))
        .isEqualTo(true);

    page.getByText("add a rule").click();
    page.getByLabel("Tables", new Page.GetByLabelOptions().setExact(true)).fill(app);
    page.getByLabel("Except").fill("tmp_%");
    page.getByLabel("Table settings").fill("{\"flushInterval\": \"1s\"}");
    page.getByLabel("Destination", new Page.GetByLabelOptions().setExact(true))
        .selectOption("sandbox");
    page.getByText("Save rules").click();
    assertThat(page.locator(".field-error")).hasCount(3);
    browser.screenshot("source-rules-phone");

    page.locator("[name='r0.tables']").fill(app + ".*");
    page.getByLabel("Except").fill("");
    page.getByLabel("Table settings").fill("{\"flushInterval\": \"1h\"}");
    page.getByText("Save rules").click();
    assertThat(page.locator("#skipped")).containsText("no primary key");
    shop.sync();
    assertThat(settingsOf("orders").get("flushInterval").asString()).isEqualTo("PT1H");
    browser.screenshot("source-with-rules-phone");

    page = browser.open("/sources/" + shop.name + "/settings");
    page.getByText("Save and check").click();
    assertThat(page.locator("#rules")).containsText(app + ".*");

    page = browser.open("/sources/" + shop.name + "/rules");
    shop.replicate("'tables': 'other.*'");
    page.getByText("Save rules").click();
    assertThat(page.locator(".notice.bad")).containsText("Somebody has changed");

    page = browser.open("/sources/new/postgres");
    page.locator("#port").fill("x");
    page.getByText("Add and check").click();
    assertThat(page.locator(".field-error")).hasCount(5);
  }

  @Test
  void aRuleThatAppendsTakesTablesWithoutAKey() {
    run(
        "CREATE TABLE $S.log (line text, created_at date NOT NULL DEFAULT now()); CREATE TABLE $S.bare (line text); ALTER TABLE $S.log REPLICA IDENTITY FULL; INSERT INTO $S.log VALUES ('copied')");
    shop.replicate("'tables': '%s.*'".formatted(app));
    shop.sync();
    assertThat(shop.skipped().get(app + ".log")).contains("APPEND");

    shop.replicate("'tables': '%s.*', 'settings': {'mode': 'APPEND'}".formatted(app));
    shop.sync();
    run("INSERT INTO $S.log VALUES ('streamed'); UPDATE $S.bare SET line = ''");
    shop.sync();
    assertThat(bigQuery.lines("SELECT line FROM %s.%s__log__history".formatted(shop.name, app)))
        .containsExactlyInAnyOrder("copied", "streamed");
    assertThat(shop.skipped().get(app + ".bare")).contains("REPLICA IDENTITY FULL");
  }

  @Test
  void aRulesHashingSecretIsUsedKeptAndNeverShown() throws GeneralSecurityException {
    String secret = "the secret of " + app;
    run(
        "CREATE TABLE $S.users (id int PRIMARY KEY, email text); CREATE TABLE $S.plain (id int PRIMARY KEY); INSERT INTO $S.users VALUES (1, 'a@example.com')");
    String rule =
        "'tables': '"
            + app
            + ".*', 'settings': {'mode': 'HISTORY', 'hashing': {'columns': ['email']%s}}";
    shop.replicate(rule.formatted(", 'secret': '" + secret + "'"));
    shop.sync();
    shop.replicate(rule.formatted(""));
    Page page = browser.open("/sources/" + shop.name + "/rules");
    assertThat(page.content()).doesNotContain(secret);
    page.getByText("Save rules").click();
    assertThat(page.locator("#rules")).isVisible();
    run(
        "ALTER TABLE $S.plain ADD email text; INSERT INTO $S.plain VALUES (1, 'a@example.com'); CREATE TABLE $S.later (LIKE $S.users INCLUDING ALL); INSERT INTO $S.later TABLE $S.users");
    shop.sync();

    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(secret.getBytes(UTF_8), "HmacSHA256"));
    String hash = HexFormat.of().formatHex(mac.doFinal("a@example.com".getBytes(UTF_8)));
    assertThat(List.of("users", "plain", "later"))
        .allSatisfy(table -> assertThat(rows(table, "email")).containsExactly(hash));
    assertThat(List.of(shop.path(), "/api/v1/configuration", "/api/v1/audit?limit=200"))
        .allSatisfy(
            path ->
                assertThat(api.get(path).expect(200).text())
                    .contains("email")
                    .doesNotContain(secret));
    assertThat(
            api.put(shop.path(), api.get(shop.path()).text().replace(app + ".*", "other.*"))
                .expect(422)
                .text())
        .contains("hashing secret");
  }

  @Test
  void aDeletedTableStaysDeletedWhenAnotherTakesItsName() {
    run("CREATE TABLE $S.one (id int PRIMARY KEY)");
    shop.replicate("'tables': '%s.*'".formatted(app));
    shop.sync();
    api.delete("/api/v1/tables/" + app + "__one").expect(204);
    run("ALTER TABLE $S.one RENAME TO old; CREATE TABLE $S.one (id int PRIMARY KEY)");
    shop.sync();
    assertThat(shop.replicated()).isEmpty();

    lifecycle.save(app, byHand("one").toRequest(), Precondition.CREATE_ONLY);
    shop.sync();
    api.delete("/api/v1/tables/" + app).expect(204);
    shop.sync();
    assertThat(shop.skipped()).containsOnlyKeys(app + ".one", app + ".old");
  }

  @Test
  void aTableThatAppearsAfterTheReviewIsNeitherAdoptedNorDropped() {
    run("CREATE TABLE $S.one (id int PRIMARY KEY); INSERT INTO $S.one VALUES (1)");
    String theirs = app + "__one";
    bigQuery.createTable(shop.name, theirs, "id INT64");
    try (ArmedFault unseen =
        sandbox.faults().inject(Fault.of(FaultKind.NEW_TABLE_NOT_FOUND).table(theirs))) {
      shop.replicate("'tables': '%s.*'".formatted(app));
      shop.sync();
      assertThat(unseen.fired()).isOne();
    }
    assertThat(shop.skipped().get(app + ".one")).contains("exists already");
    assertThat(bigQuery.lines("SELECT id FROM %s.%s".formatted(shop.name, theirs))).isEmpty();
  }

  @Test
  void aRuleTakesUpTheTableOfItsOwnEarlierTry() {
    run("CREATE TABLE $S.one (id int PRIMARY KEY); INSERT INTO $S.one VALUES (1)");
    bigQuery.createTable(shop.name, "other", "id INT64");
    Fault lostReply =
        Fault.of(FaultKind.UNAVAILABLE_AFTER).table(app + "__one").call("tables.insert");
    try (ArmedFault lost = sandbox.faults().inject(lostReply)) {
      shop.replicate("'tables': '%s.*', 'settings': {'mode': 'HISTORY'}".formatted(app));
      await().until(() -> shop.replicated().containsKey(app + ".one"));
      assertThat(lost.fired()).isOne();
    }
    shop.sync();
    assertThat(rows("one", "id")).containsExactly("1");
  }

  @Test
  void aTableThatAUserAddsDuringTheRulesSaveIsNotAddedAgain() {
    run("CREATE TABLE $S.users (id int PRIMARY KEY, password text)");
    transaction.executeWithoutResult(
        status -> {
          // The rule's save gets as far as its transaction, and waits there.
          store.lock();
          shop.replicate("'tables': '%s.*'".formatted(app));
          await().until(() -> bigQuery.google().getTable(shop.name, app + "__users") != null);
          lifecycle.save(
              app,
              byHand("users").with("excludedColumns", List.of("password")).toRequest(),
              Precondition.CREATE_ONLY);
        });
    shop.sync();

    assertThat(shop.replicated()).isEqualTo(Map.of(app + ".users", app));
    assertThat(shop.skipped()).isEmpty();
    assertThat(bigQuery.google().getTable(shop.name, app + "__users")).isNull();
  }

  private SettingsBuilder byHand(String table) {
    return SettingsBuilder.empty()
        .with("destination", "sandbox")
        .with("dataset", shop.name)
        .with("table", "own")
        .with("source", new SourceRef(shop.name, app + "." + table, null, null));
  }
}
