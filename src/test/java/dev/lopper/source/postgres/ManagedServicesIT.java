package dev.lopper.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestPostgres;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The preflight on a server that has a service's roles, and is as unprepared as a new instance. */
@Slow
class ManagedServicesIT extends LopperIT {
  private static TestPostgres server;

  @BeforeAll
  static void start() {
    server = new TestPostgres();
    List.of("wal_level = replica", "max_replication_slots = 0", "max_wal_senders = 0")
        .forEach(setting -> server.jdbc("postgres").sql("ALTER SYSTEM SET " + setting).update());
    server.restart();
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Amazon RDS    | rds_superuser rds_replication | rds.logical_replication to 1    | custom DB parameter group | GRANT rds_replication TO "app";
          Amazon Aurora | rds_superuser rds_replication | rds.logical_replication to 1    | cluster parameter group   | GRANT rds_replication TO "app";
          Cloud SQL     | cloudsqlsuperuser             | cloudsql.logical_decoding to on | database flag             | ALTER ROLE "app" REPLICATION;
          Azure         | azure_pg_admin                | wal_level to logical            | server parameter          | ALTER ROLE "app" REPLICATION;
          """)
  void eachServiceGetsItsOwnStepsAndItsGrantIsAccepted(
      String service, String roles, String decoding, String place, String grant) {
    List<String> created = List.of(roles.split(" "));
    try (Shop shop = new Shop(api, bigQuery, server)) {
      created.forEach(role -> shop.run("CREATE ROLE " + role));
      shop.run("CREATE ROLE app LOGIN PASSWORD 'secret' IN ROLE " + created.get(0));
      if (service.endsWith("Aurora")) {
        shop.run("CREATE FUNCTION aurora_version() RETURNS text LANGUAGE sql AS $$SELECT '16.4'$$");
      }
      try {
        assertThat(shop.finding("wal_level")).as("As a superuser").contains("ALTER SYSTEM");
        shop.connectAs("app", "secret").expect(200);

        assertThat(shop.finding("Connection")).contains("on " + service + ",");
        assertThat(shop.finding("wal_level")).startsWith("ERROR").contains(decoding, place);
        assertThat(shop.finding("Slots")).contains("max_replication_slots to 4", place);
        assertThat(shop.finding("Senders")).contains("max_wal_senders to 4", place);
        assertThat(shop.finding("Retained WAL")).contains("max_slot_wal_keep_size to 51200");
        assertThat(api.post(shop.path() + "/preflight").text()).doesNotContain("ALTER SYSTEM");
        assertThat(shop.finding("Replication")).startsWith("ERROR").endsWith(grant);

        shop.run(grant);
        assertThat(shop.finding("Replication")).startsWith("OK");
      } finally {
        shop.run("DROP ROLE app, " + String.join(", ", created));
      }
    }
  }
}
