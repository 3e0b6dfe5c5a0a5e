package dev.lopper;

import dev.lopper.support.StartupException;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.MigrationInfo;
import org.flywaydb.core.api.MigrationState;
import org.springframework.boot.flyway.autoconfigure.FlywayMigrationStrategy;
import org.springframework.stereotype.Component;

/**
 * Migrates the database, unless a later release has. Flyway would let that pass, and this release
 * would then write over what it does not understand.
 */
@Component
class DatabaseMigration implements FlywayMigrationStrategy {
  @Override
  public void migrate(Flyway flyway) {
    MigrationInfo current = flyway.info().current();
    if (current != null && current.getState() == MigrationState.FUTURE_SUCCESS) {
      throw new StartupException(
          "A newer Lopper has migrated this database, to version %s. Nothing was changed."
              .formatted(current.getVersion()),
          "Run that release or a later one, or restore the backup from before the upgrade.");
    }
    flyway.migrate();
  }
}
