package dev.lopper.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lopper.sandbox.Sandbox;
import dev.lopper.support.StartupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a later release has left is refused, and stays as it was. */
class NewerDataIT {
  @TempDir Path folder;

  @Test
  void refusesADataFolderOfANewerFormat() throws IOException {
    DataFolder.lock(folder).close();
    assertThat(folder.resolve("format")).hasContent("1");

    Files.writeString(folder.resolve("format"), "2\n");
    assertThatThrownBy(() -> DataFolder.lock(folder))
        .isInstanceOf(StartupException.class)
        .hasMessageContainingAll("format 2", "newer Lopper");
    assertThat(folder.resolve("format")).hasContent("2");
  }

  @Test
  void refusesASandboxFolderOfANewerFormat() throws IOException {
    Files.writeString(folder.resolve("format"), "2\n");
    assertThatThrownBy(() -> Sandbox.start(folder, 0))
        .hasMessageContainingAll("format 2", "newer Lopper");
    assertThat(folder.toFile().list()).containsExactly("format");
  }

  @Test
  void refusesTheFilesOfAnotherPostgresVersion() throws IOException {
    Path data = Files.createDirectories(folder.resolve("data"));
    Files.writeString(data.resolve("PG_VERSION"), "99\n");
    LocalPostgres server = LocalPostgres.open(PostgresPrograms.bundled(folder), folder);

    // Released data folders hold 18. A jar with a later PostgreSQL must first learn to upgrade
    // them.
    assertThatThrownBy(server::start)
        .isInstanceOf(StartupException.class)
        .hasMessageContainingAll("made by PostgreSQL 99", "has PostgreSQL 18.");
    assertThat(data.toFile().list()).containsExactly("PG_VERSION");
  }
}
