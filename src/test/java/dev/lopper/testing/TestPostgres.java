package dev.lopper.testing;

import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.lopper.local.LocalPostgres;
import dev.lopper.local.PostgresPrograms;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.postgresql.util.PasswordUtil;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/**
 * A real PostgreSQL server of a test's own, with logical decoding: the bundled one, or the one in
 * the folder that LOPPER_TEST_POSTGRES_BIN names. Its user is a superuser.
 */
public final class TestPostgres implements AutoCloseable {
  // Not one for all threads: a new slot waits for every open transaction on its server.
  private static final ThreadLocal<TestPostgres> SHARED =
      ThreadLocal.withInitial(
          () -> {
            TestPostgres server = new TestPostgres();
            // It would visit each of the databases that earlier tests left, every minute.
            server.jdbc("postgres").sql("ALTER SYSTEM SET autovacuum = off").update();
            disableFsync(server.jdbc("postgres"));
            return server;
          });

  private final Path folder = Scratch.folder();
  private final LocalPostgres server;

  public TestPostgres() {
    this(System.getenv("LOPPER_TEST_POSTGRES_BIN"));
  }

  /** Of the bundled version, for what older ones lack. */
  public static TestPostgres newest() {
    return new TestPostgres(null);
  }

  private TestPostgres(String bin) {
    try {
      Files.writeString(folder.resolve("port"), Integer.toString(Scratch.freePort()));
      server =
          LocalPostgres.open(
              bin == null ? PostgresPrograms.bundled(folder) : new PostgresPrograms(Path.of(bin)),
              folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    start();
    speedUpLogins();
  }

  /** Only a crash of the machine would lose an unsynced write. Not for a benchmark's server. */
  static void disableFsync(JdbcClient server) {
    server.sql("ALTER SYSTEM SET fsync = off").update();
    server.sql("SELECT pg_reload_conf()").query().singleValue();
  }

  /** Tests log in thousands of times, and each login would hash the password 4,096 times over. */
  private void speedUpLogins() {
    String secret = PasswordUtil.encodeScramSha256(password().toCharArray(), 1, new byte[16]);
    jdbc("postgres").sql("ALTER ROLE CURRENT_USER PASSWORD '" + secret + "'").update();
  }

  /** A server for the tests that need only a database of their own. Do not close it. */
  public static TestPostgres shared() {
    return SHARED.get();
  }

  public String host() {
    return server.host();
  }

  public int port() {
    return server.port();
  }

  public String user() {
    return server.user();
  }

  public String password() {
    return server.password();
  }

  public String jdbcUrl(String database) {
    return server.jdbcUrl(database);
  }

  /** Creates a database and returns its name. */
  public String createDatabase() {
    String name = Scratch.uniqueName();
    try {
      server.createDatabase(name);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    return name;
  }

  public Connection connect(String database) throws SQLException {
    return server.connect(database);
  }

  /** Connects anew for each statement, so it outlives a restart. */
  public JdbcClient jdbc(String database) {
    return JdbcClient.create(new DriverManagerDataSource(jdbcUrl(database), user(), password()));
  }

  /** Spares each statement a login. The caller closes it. */
  public HikariDataSource pool(String database) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(jdbcUrl(database));
    pool.setUsername(user());
    pool.setPassword(password());
    pool.setMinimumIdle(0);
    return pool;
  }

  /** The variables that make a {@link LopperProcess} keep its state in this database. */
  public Map<String, String> variables(String database) {
    return Map.of(
        "SPRING_DATASOURCE_URL", jdbcUrl(database),
        "SPRING_DATASOURCE_USERNAME", user(),
        "SPRING_DATASOURCE_PASSWORD", password(),
        "LOPPER_ENCRYPTION_KEY", LopperIT.ENCRYPTION_KEY);
  }

  public void stop() {
    try {
      server.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Starts it again, on the same port. */
  public void start() {
    try {
      server.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Ends it as a crash does, with no checkpoint. SIGQUIT is PostgreSQL's immediate shutdown. */
  public void crash() {
    Path pidFile = data().resolve("postmaster.pid");
    try {
      new ProcessBuilder("sh", "-c", "kill -QUIT " + Files.readAllLines(pidFile).get(0)).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    await().atMost(Timeouts.START).until(() -> Files.notExists(pidFile));
  }

  /** The folder of its files, to be copied or replaced while it is stopped. */
  public Path data() {
    return folder.resolve("data");
  }

  public void restart() {
    stop();
    start();
  }

  @Override
  public void close() {
    stop();
    Scratch.delete(folder);
  }
}
