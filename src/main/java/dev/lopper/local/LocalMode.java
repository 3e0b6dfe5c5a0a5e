package dev.lopper.local;

import dev.lopper.sandbox.Sandbox;
import dev.lopper.support.StartupException;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/**
 * Starts PostgreSQL and the sandbox before the application, points the application at them, and
 * stops them after it. Both are beans.
 */
public final class LocalMode {
  private static final Logger log = LoggerFactory.getLogger(LocalMode.class);
  private static final String DATABASE = "lopper";
  private static final String ENCRYPTION_KEY = "lopper.encryption-key";
  private static final String SANDBOX_URL = "lopper.sandbox-url";

  private final Deque<AutoCloseable> started = new ArrayDeque<>();

  private LocalMode() {}

  public static void start(GenericApplicationContext context) {
    LocalMode mode = new LocalMode();
    // Beans are destroyed in reverse order; the handler covers a start that never got to beans.
    context.getDefaultListableBeanFactory().registerDisposableBean("localMode", mode::stop);
    SpringApplication.getShutdownHandlers().add(mode::stop);
    try {
      mode.startServices(context);
    } catch (IOException | SQLException e) {
      throw new StartupException(
          "Cannot start local mode: " + e.getMessage(),
          "Fix that, or set SPRING_DATASOURCE_URL to use a PostgreSQL server of your own.",
          e);
    }
  }

  private synchronized void startServices(GenericApplicationContext context)
      throws IOException, SQLException {
    ConfigurableEnvironment environment = context.getEnvironment();
    DataFolder folder =
        stopLater(DataFolder.lock(Path.of(environment.getProperty("lopper.data-dir", ".lopper"))));
    log.info("Starting in local mode, with data in {}", folder.path());

    LocalPostgres postgres =
        stopLater(
            LocalPostgres.open(
                PostgresPrograms.bundled(folder.path()), folder.path().resolve("postgres")));
    postgres.start();
    postgres.createDatabase(DATABASE);
    context.getBeanFactory().registerSingleton("localPostgres", postgres);

    Map<String, Object> settings = new HashMap<>();

    settings.put("lopper.data-dir", folder.path().toString());
    settings.put("spring.datasource.url", postgres.jdbcUrl(DATABASE));
    settings.put("spring.datasource.username", postgres.user());
    settings.put("spring.datasource.password", postgres.password());
    if (!isSet(environment, SANDBOX_URL)) {
      Sandbox sandbox = stopLater(startSandbox(folder.path().resolve("sandbox"), environment));
      context.getBeanFactory().registerSingleton("sandbox", sandbox);
      settings.put(SANDBOX_URL, sandbox.url().toString());
      log.info("The sandbox emulates BigQuery at {}; its bytes are modelled", sandbox.url());
    }
    if (!isSet(environment, ENCRYPTION_KEY)) {
      settings.put(
          ENCRYPTION_KEY, PrivateFiles.readOrCreateSecret(folder.path().resolve("encryption-key")));
    }
    if (!isSet(environment, "lopper.demo")) {
      settings.put("lopper.demo", true);
    }
    settings.putAll(loopbackUnlessSet(environment));
    environment.getPropertySources().addFirst(new MapPropertySource("localMode", settings));
  }

  private static Sandbox startSandbox(Path folder, ConfigurableEnvironment environment) {
    String port = environment.getProperty("lopper.sandbox-port", "").strip();
    try {
      return Sandbox.start(folder, port.isEmpty() ? 0 : Integer.parseInt(port));
    } catch (RuntimeException e) {
      throw new StartupException(
          "Cannot start the sandbox: " + NestedExceptionUtils.getMostSpecificCause(e).getMessage(),
          "If LOPPER_SANDBOX_PORT is set, it must be a free port. The sandbox's data is in "
              + folder,
          e);
    }
  }

  private static Map<String, String> loopbackUnlessSet(ConfigurableEnvironment environment) {
    if (isSet(environment, "server.address")) {
      return Map.of();
    }
    boolean managementPortListensEverywhere =
        ManagementPortType.get(environment) == ManagementPortType.DIFFERENT
            && !isSet(environment, "management.server.address");
    return managementPortListensEverywhere
        ? Map.of("server.address", "127.0.0.1", "management.server.address", "127.0.0.1")
        : Map.of("server.address", "127.0.0.1");
  }

  private static boolean isSet(ConfigurableEnvironment environment, String property) {
    return !environment.getProperty(property, "").isBlank();
  }

  private <T extends AutoCloseable> T stopLater(T service) {
    started.push(service);
    return service;
  }

  private synchronized void stop() {
    while (!started.isEmpty()) {
      AutoCloseable service = started.pop();
      try {
        service.close();
      } catch (Exception e) {
        log.warn("Cannot stop {}", service.getClass().getSimpleName(), e);
      }
    }
  }
}
