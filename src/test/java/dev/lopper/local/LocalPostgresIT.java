package dev.lopper.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lopper.testing.Slow;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test disturbs one server, which must then start with its data. */
@Slow
class LocalPostgresIT {
  private static Path folder;
  private static Path pidFile;
  private static PostgresPrograms programs;
  private static LocalPostgres postgres;

  @BeforeAll
  static void startAServer(@TempDir Path parent) throws Exception {
    folder = parent.resolve("a folder's name, with spaces");
    pidFile = folder.resolve("data/postmaster.pid");
    programs = PostgresPrograms.bundled(parent);
    postgres = LocalPostgres.open(programs, folder);
    postgres.start();
    postgres.createDatabase("kept");
  }

  @AfterAll
  static void stopIt() throws Exception {
    postgres.close();
  }

  @Test
  void aServerThatWasLeftRunningIsReplacedOnTheSamePort() throws Exception {
    int port = postgres.port();
    long orphan = serverProcess().pid();
    startAgain();
    assertThat(postgres.port()).isEqualTo(port);
    assertThat(serverProcess().pid()).isNotEqualTo(orphan);
  }

  @Test
  void aPortThatWasTakenMeanwhileIsGivenUp() throws Exception {
    postgres.close();
    try (var taken = new ServerSocket(postgres.port(), 1, InetAddress.getLoopbackAddress())) {
      startAgain();
      assertThat(postgres.port()).isNotEqualTo(taken.getLocalPort());
    }
  }

  @Test
  void aProcessThatInheritedTheServersIdIsLeftAlone() throws Exception {
    String recorded = Files.readString(pidFile);
    postgres.close();
    Process bystander = new ProcessBuilder("sleep", "600").start();
    try {
      Files.writeString(pidFile, recorded.replaceFirst("\\d+", Long.toString(bystander.pid())));
      startAgain();
      assertThat(bystander.isAlive()).isTrue();
    } finally {
      bystander.destroy();
    }
  }

  @Test
  void aCommitSurvivesTheKillOfEveryServerProcess() throws Exception {
    postgres.createDatabase("just_committed");
    ProcessHandle server = serverProcess();
    List<ProcessHandle> children = server.children().toList();
    server.destroyForcibly();
    children.forEach(ProcessHandle::destroyForcibly);
    await()
        .until(
            () ->
                server.info().command().isEmpty()
                    && children.stream().allMatch(child -> child.info().command().isEmpty()));
    startAgain();
    assertThat(postgres.createDatabase("just_committed")).isFalse();
  }

  @Test
  void aFolderThatKubernetesOpenedToTheGroupIsUsable() throws Exception {
    postgres.close();
    Path data = folder.resolve("data");
    Files.setPosixFilePermissions(data, PosixFilePermissions.fromString("rwxrwx---"));
    startAgain();
  }

  private static void startAgain() throws Exception {
    postgres = LocalPostgres.open(programs, folder);
    postgres.start();
    assertThat(postgres.createDatabase("kept")).as("Had to be created again").isFalse();
  }

  private static ProcessHandle serverProcess() throws Exception {
    return ProcessHandle.of(Long.parseLong(Files.readAllLines(pidFile).get(0))).orElseThrow();
  }
}
