package dev.lopper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lopper.support.StartupException;
import dev.lopper.testing.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DatabaseMigrationIT {
  @TempDir Path folder;

  @Test
  void refusesADatabaseThatANewerReleaseMigrated() throws IOException {
    TestPostgres postgres = TestPostgres.shared();
    String database = postgres.createDatabase();
    Flyway flyway =
        Flyway.configure()
            .dataSource(postgres.jdbcUrl(database), postgres.user(), postgres.password())
            .locations("filesystem:" + folder)
            .load();
    Files.writeString(folder.resolve("V1__first.sql"), "CREATE TABLE first ()");
    Path later = Files.writeString(folder.resolve("V2__later.sql"), "CREATE TABLE later ()");
    new DatabaseMigration().migrate(flyway);

    Files.delete(later);
    Flyway earlier = Flyway.configure().configuration(flyway.getConfiguration()).load();
    assertThatThrownBy(() -> new DatabaseMigration().migrate(earlier))
        .isInstanceOf(StartupException.class)
        .hasMessageContaining("A newer Lopper has migrated this database, to version 2.");
    assertThat(postgres.jdbc(database).sql("TABLE later").query().listOfRows()).isEmpty();
  }
}
