package dev.lopper.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lopper.testing.LopperProcess;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestPostgres;
import dev.lopper.testing.Timeouts;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Lopper as a process that declines to start, or starts only the sandbox. */
@Slow
class StartupIT {
  @AutoClose private final LopperProcess lopper = new LopperProcess();

  @Test
  void anExternalDatabaseNeedsAnEncryptionKey() {
    lopper.with(externalDatabase()).with("LOPPER_ENCRYPTION_KEY", null);
    lopper.assertRefusesToStart("LOPPER_ENCRYPTION_KEY is not set");
  }

  @Test
  void aSettingThatAFeatureRefusesIsNamed() {
    lopper.with(externalDatabase()).with("LOPPER_ENCRYPTION_KEY", "short");
    lopper.assertRefusesToStart("Set LOPPER_ENCRYPTION_KEY to a random text");
  }

  @Test
  void aWrongDatabasePasswordIsNamed() {
    lopper.with(externalDatabase()).with("SPRING_DATASOURCE_PASSWORD", "wrong");
    lopper.assertRefusesToStart("password authentication failed");
  }

  @Test
  void aDataFolderThatCannotBeMadeIsNamed(@TempDir Path parent) throws Exception {
    lopper.with("LOPPER_DATA_DIR", Files.createFile(parent.resolve("a-file")).toString());
    lopper.assertRefusesToStart("Cannot write to the data folder");
  }

  @Test
  void aPortInUseIsNamedAndLeavesNoDatabaseRunning() throws Exception {
    try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      lopper.with("SERVER_PORT", Integer.toString(taken.getLocalPort()));
      lopper.assertRefusesToStart(taken.getLocalPort() + " was already in use");
    }
    assertThat(postgresPidFile()).doesNotExist();
  }

  @Test
  void theSandboxRunsAlone() {
    lopper.launch("sandbox");
    await().atMost(Timeouts.START).until(() -> lopper.log().contains(lopper.sandboxUrl()));

    assertThat(lopper.bigQuery().value("SELECT 1 + 1")).isEqualTo("2");
    assertThat(postgresPidFile()).doesNotExist();
  }

  @Test
  void aSandboxPortInUseIsNamed() throws Exception {
    try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      lopper.with("LOPPER_SANDBOX_PORT", Integer.toString(taken.getLocalPort()));
      lopper.assertRefusesToStart("LOPPER_SANDBOX_PORT");
    }
    assertThat(postgresPidFile()).doesNotExist();
  }

  private Path postgresPidFile() {
    return lopper.dataFolder().resolve("postgres/data/postmaster.pid");
  }

  private static Map<String, String> externalDatabase() {
    return TestPostgres.shared().variables(TestPostgres.shared().createDatabase());
  }
}
