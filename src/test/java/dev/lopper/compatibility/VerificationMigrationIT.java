package dev.lopper.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.lopper.testing.TestPostgres;
import java.nio.file.Files;
import java.util.Map;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The upgrade keeps 0.1.0's doubts about a table's keys, and the cost of its schedules. */
class VerificationMigrationIT {
  private static final Map<String, String> DOUBTS =
      Map.of(
          "adopted",
          "INSERT INTO unchecked_adoption VALUES (2)",
          "alerted",
          "INSERT INTO table_alert VALUES (2, 'DUPLICATE_KEYS', '', now())",
          "dismissed",
          """
          INSERT INTO audit_entry (at, actor, action, subject_kind, subject_name, old_value)
          VALUES (now(), 'ann', 'dismiss', 'table', 'orders', '"DUPLICATE_KEYS"')""");

  // Table 1 was created again and then verified, so it is in no doubt.
  @ParameterizedTest
  @CsvSource({"adopted, 2 CHECK_DUE", "alerted, 2 DUPLICATES", "dismissed, 2 CHECK_DUE"})
  void aDoubtBecomesState(String doubt, String expected) throws Exception {
    assertThat(
            upgraded(DOUBTS.get(doubt))
                .sql("SELECT table_id || ' ' || state FROM key_doubt")
                .query(String.class)
                .list())
        .containsExactly(expected);
  }

  @Test
  void aScheduleThatComparedCountsGoesOnCounting() throws Exception {
    assertThat(
            upgraded("UPDATE verification_schedule SET compare = true")
                .sql("SELECT compare AND NOT compare_values FROM verification_schedule")
                .query(Boolean.class)
                .list())
        .containsExactly(true);
  }

  /** The release's database, changed by a statement and then migrated. */
  private static JdbcClient upgraded(String change) throws Exception {
    TestPostgres postgres = TestPostgres.shared();
    String database = postgres.createDatabase();
    String dump =
        Files.readString(Release.ALL.resolve("0.1.0/state/database.sql"))
            .replace(RecordRelease.PORT, "5432");
    new DatabaseDump(postgres).restore(database, dump);
    JdbcClient jdbc = postgres.jdbc(database);
    jdbc.sql(change).update();

    try (HikariDataSource pool = postgres.pool(database)) {
      Flyway.configure().dataSource(pool).load().migrate();
    }

    return jdbc;
  }
}
