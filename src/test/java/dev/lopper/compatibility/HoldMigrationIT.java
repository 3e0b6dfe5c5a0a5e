package dev.lopper.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.testing.TestPostgres;
import java.util.Map;
import java.util.stream.Collectors;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Release 0.1.0 stored a hold as a flag and words, and suspended trust as an alert. */
class HoldMigrationIT {
  private static final String LAST_OF_RELEASE = "13";
  private static final Map<String, String> WORDS =
      Map.ofEntries(
          Map.entry(
              "TARGET_MISSING",
              "The table shop.orders no longer exists in BigQuery. Restore it and resume."),
          Map.entry(
              "KEY_MISSING",
              "p.shop.orders no longer has a column 'id' that can be a key. Restore it."),
          Map.entry(
              "PARTITIONING_CHANGED",
              "p.shop.orders is now unpartitioned, but the merge predicate is on day."),
          Map.entry("TRUNCATE", "The source table was truncated. Set onTruncate to APPLY."),
          Map.entry(
              "UNKNOWN_COLUMNS",
              "Pending changes have the columns [note], which p.shop.orders lacks."),
          Map.entry(
              "QUARANTINE_FULL",
              "The quarantine is full, so something is wrong with many changes."),
          Map.entry("CANNOT_CAPTURE", "Its changes cannot be captured. public.orders is unlogged."),
          Map.entry(
              "SCHEMA_CHANGED",
              "'note' was dropped. Alter the BigQuery table to match if you want to, then resume."),
          Map.entry(
              "OPERATION_FAILED",
              "The backfill has stopped. Access Denied. Then resume the table."),
          Map.entry("TOPIC_GAP", "Messages of the topic were removed before they were read."),
          Map.entry("JOB_REFUSED", "Access Denied. Pending changes are kept."));

  private final TestPostgres postgres = TestPostgres.shared();
  private final String database = postgres.createDatabase();
  private final JdbcClient jdbc = postgres.jdbc(database);

  @Test
  void eachHoldKeepsItsWordsAndGainsItsCauseAndTrustStaysSuspended() {
    flyway().target(LAST_OF_RELEASE).load().migrate();
    jdbc.sql("ALTER TABLE replicated_table DROP CONSTRAINT replicated_table_destination_fkey")
        .update();
    WORDS.forEach((cause, words) -> addTable(cause, true, words));
    addTable("running", false, "BigQuery is unavailable.");
    jdbc.sql(
            """
            INSERT INTO kafka_subscription SELECT id, gen_random_uuid(), false, true
            FROM replicated_table WHERE name = 'TOPIC_GAP';
            INSERT INTO table_alert SELECT id, kind, 'Why.', now()
            FROM replicated_table, unnest('{INSERTS_NOT_NEW,NOT_PRUNED}'::text[]) kind
            WHERE name = 'running'
            """)
        .update();

    flyway().load().migrate();

    assertThat(pairs("SELECT cause, message FROM table_hold")).isEqualTo(WORDS);
    assertThat(pairs("SELECT cause, message FROM table_suspension"))
        .isEqualTo(Map.of("INSERTS_NOT_NEW", "Why."));
    assertThat(
            pairs(
                "SELECT name, last_error FROM table_state JOIN replicated_table ON id = table_id WHERE last_error IS NOT NULL"))
        .isEqualTo(Map.of("running", "BigQuery is unavailable."));
  }

  private void addTable(String name, boolean held, String lastError) {
    jdbc.sql(
            """
            WITH made AS (
              INSERT INTO replicated_table (version, name, destination, dataset, table_name,
                  primary_key, declared_columns, use_merge_predicate, stable, trust_inserts, deletes,
                  flush_seconds, excluded_columns, new_columns, on_truncate, on_schema_change,
                  clustering, require_partition_filter)
              VALUES (0, :name, 'sandbox', 'shop', :name, '{id}', '[]', false, false, true, 'HARD',
                  300, '{}', 'REFUSE', 'HOLD', 'HOLD', '{}', false)
              RETURNING id)
            INSERT INTO table_state (table_id, held, last_error, last_seen)
            SELECT id, :held, :error, '{}' FROM made
            """)
        .params(Map.of("name", name, "held", held, "error", lastError))
        .update();
  }

  private Map<String, String> pairs(String sql) {
    return jdbc
        .sql(sql)
        .query((row, index) -> Map.entry(row.getString(1), row.getString(2)))
        .list()
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  private FluentConfiguration flyway() {
    return Flyway.configure()
        .dataSource(postgres.jdbcUrl(database), postgres.user(), postgres.password());
  }
}
