package dev.lopper.source.postgres;

import dev.lopper.source.Finding;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Whether a server and its user are fit for logical replication, and the SQL that makes them. */
final class ServerChecks {
  /** The first release that publishes a partitioned table as one. */
  private static final int OLDEST_VERSION = 13;

  private static final String RESTART = "\n/* Then restart PostgreSQL. */";

  // Amazon RDS grants replication through a role instead of the attribute.
  private static final String FACTS =
      """
      SELECT current_user AS name, current_database() AS database, pg_is_in_recovery() AS standby,
          current_setting('wal_level') AS wal_level, current_setting('server_encoding') AS encoding,
          current_setting('max_replication_slots')::int AS slots,
          current_setting('max_wal_senders')::int AS senders,
          current_setting('max_slot_wal_keep_size') AS keep,
          (SELECT count(*) FROM pg_replication_slots WHERE slot_name <> ?) AS used_slots,
          (SELECT count(*) FROM pg_stat_replication r WHERE NOT EXISTS (SELECT FROM
              pg_replication_slots WHERE slot_name = ? AND active_pid = r.pid)) AS used_senders,
          (SELECT rolsuper OR rolreplication FROM pg_roles WHERE rolname = current_user) OR EXISTS
              (SELECT FROM pg_roles WHERE rolname = 'rds_replication' AND pg_has_role(oid, 'USAGE'))
              AS replicates,
          has_database_privilege(current_database(), 'CREATE')
              OR EXISTS (SELECT FROM pg_publication WHERE pubname = ?) AS publishes,
          coalesce((SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()), false) AS encrypted
      """;

  private ServerChecks() {}

  static List<Finding> of(SourceConnection database, String slot) {
    if (database.version() < OLDEST_VERSION) {
      return List.of(
          Finding.error(
              "Version",
              "This is PostgreSQL %d, and Lopper needs %d or newer."
                  .formatted(database.version(), OLDEST_VERSION),
              null));
    }
    return database
        .first(FACTS, facts -> judge(facts, database.version()), slot, slot, slot)
        .orElseThrow();
  }

  private static List<Finding> judge(ResultSet facts, int version) throws SQLException {
    List<Finding> findings = new ArrayList<>();
    String user = SourceConnection.identifier(facts.getString("name"));
    findings.add(
        facts.getBoolean("standby")
            ? Finding.error("Connection", "This server is a standby. Connect to the primary.", null)
            : Finding.ok(
                "Connection",
                "Connected to PostgreSQL %d, %s TLS."
                    .formatted(version, facts.getBoolean("encrypted") ? "with" : "without")));
    String level = facts.getString("wal_level");
    findings.add(
        level.equals("logical")
            ? Finding.ok("wal_level", "wal_level is logical.")
            : Finding.error(
                "wal_level",
                "wal_level is " + level + ", and must be logical.",
                "ALTER SYSTEM SET wal_level = logical;" + RESTART));
    findings.add(
        facts.getBoolean("replicates")
            ? Finding.ok("Replication", "The user may replicate.")
            : Finding.error(
                "Replication",
                "The user may not replicate.",
                "ALTER ROLE " + user + " REPLICATION;"));
    findings.add(
        facts.getBoolean("publishes")
            ? Finding.ok("Publication", "The user may create a publication.")
            : Finding.error(
                "Publication",
                "The user may not create a publication.",
                "GRANT CREATE ON DATABASE %s TO %s;"
                    .formatted(SourceConnection.identifier(facts.getString("database")), user)));
    findings.add(
        room("Slots", "max_replication_slots", facts.getInt("used_slots"), facts.getInt("slots")));
    findings.add(
        room("Senders", "max_wal_senders", facts.getInt("used_senders"), facts.getInt("senders")));
    String keep = facts.getString("keep");
    findings.add(
        keep.equals("-1")
            ? Finding.warning(
                "Retained WAL",
                "While Lopper is stopped, its slot keeps WAL without limit, and can fill the disk."
                    + " With max_slot_wal_keep_size, a long outage costs a resync instead.",
                // A limit would also invalidate the slots of others that are further behind.
                facts.getInt("used_slots") > 0
                    ? null
                    : "ALTER SYSTEM SET max_slot_wal_keep_size = '50GB';\nSELECT pg_reload_conf();")
            : Finding.ok("Retained WAL", "A slot keeps at most " + keep + " of WAL."));
    if (facts.getString("encoding").equals("SQL_ASCII")) {
      findings.add(
          Finding.warning(
              "Encoding",
              "The database does not check its text. Any that is not UTF-8 stops the stream.",
              null));
    }
    return findings;
  }

  private static Finding room(String check, String setting, int used, int most) {
    return used < most
        ? Finding.ok(check, "Others use %d of %d (%s).".formatted(used, most, setting))
        : Finding.error(
            check,
            "None is free: others use all %d that %s allows.".formatted(most, setting),
            "/* On each standby first. */\nALTER SYSTEM SET %s = %d;%s"
                .formatted(setting, most + 4, RESTART));
  }
}
