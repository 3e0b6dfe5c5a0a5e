package dev.lopper.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.lopper.testing.LopperIT;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.DriverManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.simple.JdbcClient;

class LocalModeIT extends LopperIT {
  @Autowired JdbcClient jdbc;
  @Autowired LocalPostgres postgres;

  @ParameterizedTest
  @CsvSource({
    "fsync, on",
    "synchronous_commit, on",
    "wal_level, logical",
    "listen_addresses, 127.0.0.1",
    "unix_socket_directories, ''"
  })
  void postgresIsDurableAndOnLoopbackOnly(String setting, String value) {
    // Takes back what the tests have changed, to see what Lopper itself sets.
    jdbc.sql("ALTER SYSTEM RESET ALL").update();
    jdbc.sql("SELECT pg_reload_conf()").query().singleValue();

    await()
        .until(
            () -> jdbc.sql("SELECT current_setting(?)").param(setting).query(String.class).single(),
            value::equals);
  }

  @Test
  void postgresNeedsAPasswordThatOnlyTheOwnerCanRead(@Value("${lopper.data-dir}") String folder)
      throws Exception {
    assertThatThrownBy(
            () -> DriverManager.getConnection(postgres.jdbcUrl("lopper"), postgres.user(), "guess"))
        .hasMessageContaining("password authentication failed");
    Path file = Path.of(folder, "postgres", "password");
    assertThat(file).hasContent(postgres.password());
    assertThat(Files.getPosixFilePermissions(file))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void aFurtherDatabaseIsCreatedOnce() throws Exception {
    String name = uniqueName() + "\" odd";
    assertThat(postgres.createDatabase(name)).isTrue();
    assertThat(postgres.createDatabase(name)).isFalse();
  }

  @Test
  void probesNeedNoLogin() {
    api.anonymous().get("/actuator/health/readiness").expect(200);
    api.anonymous().get("/actuator/health/liveness").expect(200);
  }
}
