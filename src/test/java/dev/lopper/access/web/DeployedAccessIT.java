package dev.lopper.access.web;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Page;
import dev.lopper.monitoring.incident.Receiver;
import dev.lopper.testing.Api;
import dev.lopper.testing.Browser;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.LopperProcess;
import dev.lopper.testing.Reply;
import dev.lopper.testing.Scratch;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestPostgres;
import dev.lopper.testing.Visitor;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * Two real replicas over one database. The first has single sign-on and a management port. The
 * second joins later, with a password for the admin.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Slow
class DeployedAccessIT {
  private static final int MANAGEMENT_PORT = Scratch.freePort();
  private static TestPostgres postgres;
  private static String database;
  private static LoopbackProvider provider;
  private static LopperProcess first;
  private static LopperProcess second;
  private static Receiver receiver;
  private static Visitor admin;
  private static Visitor viewer;

  @BeforeAll
  static void startReplicas() throws Exception {
    postgres = new TestPostgres();
    provider = new LoopbackProvider();
    provider.setAvailable(false);
    database = postgres.createDatabase();
    receiver = new Receiver();
    first =
        replica(database)
            .with("MANAGEMENT_SERVER_PORT", Integer.toString(MANAGEMENT_PORT))
            .with("MANAGEMENT_SERVER_ADDRESS", "127.0.0.1")
            .with("LOPPER_OIDC_ISSUER", provider.issuer())
            .with("LOPPER_OIDC_CLIENT_ID", LoopbackProvider.CLIENT_ID)
            .with("LOPPER_OIDC_CLIENT_SECRET", LoopbackProvider.CLIENT_SECRET)
            .with("LOPPER_OIDC_EDITORS", "data,platform")
            .with("LOPPER_OIDC_VIEWERS", "staff")
            .start();
    admin = Visitor.signedIn(first.url(), "admin", printedPasswords().get(0));
    // As a replica that died would leave it.
    postgres
        .jdbc(database)
        .sql("INSERT INTO incident VALUES (gen_random_uuid(), 'TABLE', 'gone', 'HELD', '', now())")
        .update();
    viewer =
        Visitor.signedIn(first.url(), Visitor.newUser(first.api(), "viewer"), Visitor.PASSWORD);
    second = replica(database).with("LOPPER_ADMIN_PASSWORD", "recovered\n");
    second.with("LOPPER_BASE_URL", first.url()).with("LOPPER_REQUEST_RATE", "1").start();
  }

  private static List<String> printedPasswords() {
    return Pattern.compile("shown only once: (\\w+)")
        .matcher(first.log())
        .results()
        .map(found -> found.group(1))
        .toList();
  }

  private static LopperProcess replica(String database) {
    LopperProcess lopper = new LopperProcess();
    return lopper
        .with(postgres.variables(database))
        .with("LOPPER_BASE_URL", lopper.url())
        .with("LOPPER_WEBHOOK_URL", receiver.url())
        .with("LOPPER_ENCRYPTION_KEY", LopperIT.ENCRYPTION_KEY)
        .with("LOPPER_ADMIN_PASSWORD", null)
        .with("LOPPER_DEMO", null)
        .with("SPRING_DATASOURCE_HIKARI_CONNECTIONTIMEOUT", "1000");
  }

  @AfterAll
  static void stopReplicas() {
    first.close();
    second.close();
    provider.close();
    receiver.close();
    postgres.close();
  }

  @Test
  @Order(1)
  void aProviderThatIsDownStopsNeitherTheStartNorLaterSignIns() {
    try (Browser browser = new Browser(first.url())) {
      assertThat(signOn(browser, "ana", "data").getByText("Single sign-on failed")).isVisible();

      provider.setAvailable(true);

      assertThat(signOn(browser, "ana", "data").locator("main"))
          .containsText("ana, with the role Editor");
    }
  }

  @Test
  void aRoleChangeAtTheProviderEndsOlderSessions() {
    try (Browser browser = new Browser(first.url())) {
      Page asEditor = signOn(browser, "ben", "platform");
      assertThat(asEditor.locator("main")).containsText("Editor");
      Page asViewer = signOn(browser, "ben", "staff");
      assertThat(asViewer.locator("main")).containsText("Viewer");
      asEditor.reload();
      assertThat(asEditor).hasTitle("Sign in · Lopper");

      assertThat(signOn(browser, "ben", "sales").getByText("has no role in Lopper")).isVisible();
      asViewer.reload();
      assertThat(asViewer).hasTitle("Sign in · Lopper");
    }
  }

  @Test
  void someoneCalledAdminAtTheProviderIsNotTheLocalAdmin() {
    try (Browser browser = new Browser(first.url())) {
      assertThat(signOn(browser, "admin", "staff").locator("main"))
          .containsText(Pattern.compile("admin-\\w{8}, with the role Viewer"));
    }
    assertThat(first.api().get("/api/v1/users/admin").text()).contains("ADMIN", "LOCAL");
  }

  @Test
  void anIdTokenForAnotherClientIsRefused() {
    try (Browser browser = new Browser(first.url())) {
      Page page = signOn(browser, Map.of("sub", "cy", "groups", "data", "aud", "another-client"));

      assertThat(page.getByText("Single sign-on failed")).isVisible();
    }
  }

  @Test
  void anExternalDatabaseTurnsLocalModeAndTheDemoOff() {
    assertThat(first.dataFolder()).doesNotExist();
    assertThat(first.api().get("/api/v1/tables").expect(200).json().get("items")).isEmpty();
  }

  @Test
  void thePasswordIsPrintedOnceAndNoOtherSecret() {
    assertThat(printedPasswords()).hasSize(1);
    assertThat(first.api().delete("/api/v1/users/admin").expect(409).text()).contains("only admin");
    assertThat(second.log()).doesNotContain("shown only once", "recovered");
    assertThat(first.log() + second.log())
        .doesNotContain(
            LopperIT.ADMIN_TOKEN,
            LopperIT.ENCRYPTION_KEY,
            LoopbackProvider.CLIENT_SECRET,
            Visitor.PASSWORD,
            Receiver.SECRET);
  }

  @Test
  void aStartAppliesTheAdminsPasswordAndEndsTheirSessions() {
    assertThat(admin.isSignedIn()).isFalse();
    Visitor.signedIn(first.url(), "admin", "recovered");
  }

  @Test
  void theWebhookHearsOnceThatAStoredIncidentIsOver() {
    await().until(() -> !receiver.about("gone").isEmpty());

    assertThat(receiver.newsOf("gone")).containsExactly("HELD RESOLVED");
    assertThat(receiver.about("gone").get(0).get("url").asString())
        .isEqualTo(first.url() + "/tables/gone");
  }

  @Test
  void wrongPasswordsAreCountedAcrossReplicas() {
    String name = Visitor.newUser(first.api(), "viewer");
    for (LopperProcess replica : List.of(first, second, first, second, first)) {
      new Visitor(replica.url()).signIn(name, "wrong").expect(302);
    }

    new Visitor(second.url()).signIn(name, Visitor.PASSWORD).expect(429);
  }

  @Test
  void aTokenThatAsksTooFastIsToldToWaitAndNoOtherIs() {
    Reply made = first.api().post("/api/v1/tokens", "{\"name\": \"hasty\", \"role\": \"VIEWER\"}");
    Api hasty = second.api().withToken(made.json().get("token").asString());

    Reply refusal =
        Stream.generate(() -> hasty.get("/api/v1/tables"))
            .limit(500)
            .filter(reply -> reply.status() != 200)
            .findFirst()
            .orElseThrow();

    assertThat(refusal.expect(429).header("Retry-After")).isEqualTo("1");
    assertThat(refusal.json().get("detail").asString()).contains("Slow down");
    second.api().get("/api/v1/tables").expect(200);
  }

  @Test
  void metricsAreOpenOnTheManagementPortAlone() {
    new Api("http://127.0.0.1:" + MANAGEMENT_PORT).get("/actuator/prometheus").expect(200);
    first.api().anonymous().get("/actuator/prometheus").expect(404);
    second.api().anonymous().get("/actuator/prometheus").expect(401);
    second.api().get("/actuator/prometheus").expect(200);
  }

  @Test
  @Order(Integer.MAX_VALUE - 1)
  void aSessionWorksOnALaterReplicaAndOutlivesItsOwn() {
    assertThat(viewer.movedTo(second.url()).isSignedIn()).isTrue();
    Visitor visitor =
        Visitor.signedIn(second.url(), Visitor.newUser(first.api(), "viewer"), Visitor.PASSWORD);

    second.kill();

    assertThat(visitor.movedTo(first.url()).isSignedIn()).isTrue();
  }

  @Test
  @Order(Integer.MAX_VALUE - 2)
  void aDatabaseThatIsReadOnlyOrTimesAStatementOutAsksForARetry() throws Exception {
    String user = "{\"role\": \"VIEWER\", \"password\": \"" + Visitor.PASSWORD + "\"}";
    try (Connection connection = postgres.connect(database);
        Statement sql = connection.createStatement()) {
      whileSet(
          sql,
          "default_transaction_read_only = on",
          () -> expectOutage(first.api().put("/api/v1/users/late", user)));
      try (Connection other = postgres.connect(database);
          Statement locking = other.createStatement()) {
        locking.execute("BEGIN; LOCK destination");
        whileSet(
            sql,
            "statement_timeout = '2s'",
            () -> expectOutage(first.api().get("/api/v1/destinations")));
      }
    }
    await().untilAsserted(() -> first.api().put("/api/v1/users/late", user).expect(201));
  }

  private static void whileSet(Statement sql, String setting, Runnable check) throws SQLException {
    String name = setting.split(" ", -1)[0];
    String before = shown(name);
    sql.execute("ALTER SYSTEM SET " + setting);
    sql.execute("SELECT pg_reload_conf()");
    try {
      await().until(() -> !shown(name).equals(before));
      check.run();
    } finally {
      sql.execute("ALTER SYSTEM RESET " + name);
      sql.execute("SELECT pg_reload_conf()");
    }
  }

  private static String shown(String setting) {
    return postgres.jdbc(database).sql("SHOW " + setting).query(String.class).single();
  }

  private static void expectOutage(Reply reply) {
    assertThat(reply.expect(503).header("Retry-After")).isNotNull();
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void withoutItsDatabaseLopperSaysSoToProgramsAndPeople() {
    Visitor visitor =
        Visitor.signedIn(first.url(), Visitor.newUser(first.api(), "viewer"), Visitor.PASSWORD);

    postgres.stop();

    for (Api client : List.of(first.api(), first.api().withToken("needs-a-look-up"))) {
      Reply reply = client.get("/api/v1/tokens").expect(503);
      assertThat(reply.json().get("type").asString()).isEqualTo("urn:lopper:problem:unavailable");
      assertThat(reply.header("Retry-After")).isNotNull();
    }
    assertThat(visitor.get("/account").expect(503).text())
        .contains("<h1", "cannot reach its database");
    first.api().anonymous().get("/livez").expect(200);
  }

  private static Page signOn(Browser browser, String name, String group) {
    return signOn(
        browser, Map.of("sub", "id-" + name, "preferred_username", name, "groups", List.of(group)));
  }

  private static Page signOn(Browser browser, Map<String, Object> claims) {
    provider.vouchFor(claims);
    Page page = browser.anonymousPage();
    page.navigate("/account");
    page.getByText("Continue with single sign-on").click();
    return page;
  }
}
