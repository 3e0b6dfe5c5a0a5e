package dev.lopper.source.postgres;

import static dev.lopper.source.postgres.Shop.DAILY;

import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.KillScenario;
import dev.lopper.testing.LopperProcess;
import dev.lopper.testing.StalledJob;

/**
 * A table that is migrated before each kill and while Lopper is down. One kill falls in an ALTER.
 */
final class MigrationTraffic implements KillScenario {

  private final Shop.Copy table;
  private final RandomMigrations migrations;
  private final LopperProcess lopper;
  private StalledJob stall;

  MigrationTraffic(LopperProcess lopper, Shop shop) {
    this.lopper = lopper;
    table = shop.filled(RandomMigrations.SHAPE, RandomMigrations.FILL, DAILY);
    migrations = new RandomMigrations(table, Long.getLong("migrations.seed", 1));
  }

  @Override
  public void begin(int kill) {
    if (kill == 0) {
      table.sync();
      stall =
          new StalledJob(
              lopper, Fault.of(FaultKind.STALL_AFTER).table(table.name).job("ALTER_TABLE"));
      table.run(
          "ALTER TABLE $T RENAME a TO x; ALTER TABLE $T RENAME tenant TO a; ALTER TABLE $T RENAME x TO tenant");
    } else {
      migrations.runSome();
    }
  }

  @Override
  public void awaitKillPoint(int kill) {
    if (kill == 0) {
      stall.awaitReached();
    }
  }

  @Override
  public void whileDown(int kill) {
    if (kill == 0) {

      table.run(
          "ALTER TABLE $T RENAME a TO x; ALTER TABLE $T RENAME tenant TO a; ALTER TABLE $T RENAME x TO tenant");
    }
    migrations.runSome();
  }

  @Override
  public void assertNothingLostOrDuplicated() {
    table.sync();
    table.assertEqualsSource();
  }
}
