package dev.lopper.testing;

import com.github.kagkarlsson.scheduler.Scheduler;
import dev.lopper.sandbox.Sandbox;
import dev.lopper.sandbox.ZetaSqlOracle;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.SpringBootTest.WebEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.test.context.ContextCustomizerFactories;

/**
 * A test of the whole application, in local mode without the demo. Such tests share a few running
 * instances, so each must use names of its own and add no properties or beans.
 */
@SpringBootTest(
    webEnvironment = WebEnvironment.RANDOM_PORT,
    properties = {
      "spring.datasource.url=",
      "lopper.sandbox-url=",
      "lopper.bigquery-url=${lopper.sandbox-url}",
      "lopper.demo=false",
      "lopper.admin-password=" + LopperIT.ADMIN_PASSWORD,
      "lopper.admin-token=" + LopperIT.ADMIN_TOKEN,
      "lopper.encryption-key=" + LopperIT.ENCRYPTION_KEY
    })
@ContextCustomizerFactories(LopperPerThread.class)
public abstract class LopperIT {
  public static final String ADMIN_PASSWORD = "the-admin-password-of-tests";
  public static final String ADMIN_TOKEN = "the-admin-token-of-tests-0123456789abcdef";
  public static final String ENCRYPTION_KEY = "dGhlLWVuY3J5cHRpb24ta2V5LW9mLXRlc3RzLTAxMjM=";
  private static final Map<Sandbox, ZetaSqlOracle> ORACLES = new ConcurrentHashMap<>();

  /** A client with the admin token. */
  protected Api api;

  @Autowired protected Sandbox sandbox;
  protected SandboxClient bigQuery;

  /** Starts Chromium only when a page is asked for. */
  protected Browser browser;

  @Autowired private Environment environment;
  @Autowired private Scheduler scheduler;
  @Autowired private JdbcClient ownDatabase;

  protected static String uniqueName() {
    return Scratch.uniqueName();
  }

  @BeforeEach
  final void connectToLopper() {
    String url = "http://127.0.0.1:" + environment.getProperty("local.server.port");
    api = new Api(url).withToken(ADMIN_TOKEN);
    browser = new Browser(url);
    bigQuery = new SandboxClient(sandbox.url().toString());
    if (!ORACLES.containsKey(sandbox)) {
      ORACLES.put(sandbox, ZetaSqlOracle.watch(sandbox));
      TaskRuns.watch(scheduler);
      // On another thread, since the first test may run in a transaction, where this is refused.
      CompletableFuture.runAsync(() -> TestPostgres.disableFsync(ownDatabase)).join();
    }
  }

  @AfterEach
  final void everyStatementWasValidGoogleSql() {
    ORACLES.get(sandbox).assertAllValid();
  }

  @AfterEach
  final void theBrowserSawNoErrors() {
    browser.close();
  }
}
