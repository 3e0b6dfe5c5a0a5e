package dev.lopper.source.postgres;

import dev.lopper.source.Finding;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;

/** Whether a slot would survive the promotion of a standby, as far as the primary can tell. */
final class FailoverCheck {
  private static final String CHECK = "Failover";

  // A sender that serves no logical slot serves a standby or a backup.
  private static final String FACTS =
      """
      WITH listed AS (SELECT btrim(name, ' "') AS name FROM unnest(string_to_array(
              nullif(current_setting('synchronized_standby_slots', true), ''), ',')) name),
          physical AS (SELECT * FROM pg_replication_slots WHERE slot_type = 'physical')
      SELECT EXISTS (SELECT FROM physical) OR EXISTS (SELECT FROM pg_stat_replication r
              WHERE NOT EXISTS (SELECT FROM pg_replication_slots WHERE active_pid = r.pid)) AS standbys,
          (SELECT string_agg(name, ', ') FROM listed) AS awaited,
          (SELECT string_agg(name, ', ') FROM listed
              WHERE name NOT IN (SELECT slot_name::text FROM physical WHERE active)) AS absent,
          EXISTS (SELECT FROM pg_replication_slots s
              WHERE slot_name = ? AND to_jsonb(s) ->> 'failover' = 'false') AS unsynchronized
      """;

  private FailoverCheck() {}

  /** Empty for a server without standbys. */
  static Optional<Finding> of(SourceConnection database, Provider provider, String slot) {
    return database
        .first(FACTS, facts -> judge(facts, database.version(), provider), slot)
        .orElseThrow();
  }

  private static Optional<Finding> judge(ResultSet facts, int version, Provider provider)
      throws SQLException {
    String absent = facts.getString("absent");
    if (absent != null) {
      return warning(
          "synchronized_standby_slots lists %s, which no standby is using. PostgreSQL sends Lopper nothing until that standby is back, or is taken off the list."
              .formatted(absent));
    }
    if (!facts.getBoolean("standbys")) {
      return Optional.empty();
    }
    if (version < Replication.FAILOVER_SLOTS_SINCE) {
      return warning(
          "Before version 17, PostgreSQL does not copy slots to standbys. Unless something else does, promoting a standby costs a resync.");
    }
    if (facts.getBoolean("unsynchronized")) {
      return warning(
          "Lopper's slot is not a failover slot yet, so promoting a standby costs a resync. Lopper tries to make it one whenever the stream starts.");
    }
    String standby =
        " The standby needs sync_replication_slots and hot_standby_feedback on, a physical slot, and %s. Lopper cannot check that from the primary."
            .formatted(
                switch (provider) {
                  case SELF_MANAGED -> "a dbname in primary_conninfo";
                  case RDS, AURORA -> "a database in rds.logical_slot_sync_dbname";
                  case CLOUD_SQL, AZURE -> "a service tier that synchronizes slots";
                });
    String awaited = facts.getString("awaited");
    if (awaited != null) {
      return Optional.of(
          Finding.ok(CHECK, "Lopper reads only what has reached " + awaited + "." + standby));
    }
    // No SQL: while a listed standby is down, every failover slot on the server stops.
    return warning(
        "Lopper can read ahead of a standby, whose promotion then costs a resync. To prevent that, list %s."
                .formatted(
                    provider == Provider.CLOUD_SQL
                        ? "the replica in the flag cloudsql.synchronized_standby_replicas"
                        : "its physical slot in synchronized_standby_slots")
            + standby);
  }

  private static Optional<Finding> warning(String message) {
    return Optional.of(Finding.warning(CHECK, message, null));
  }
}
