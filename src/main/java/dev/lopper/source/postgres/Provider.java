package dev.lopper.source.postgres;

import dev.lopper.source.Finding;
import org.jspecify.annotations.Nullable;

/** Who runs a server. A managed one allows no ALTER SYSTEM, and has its own way to each setting. */
enum Provider {
  SELF_MANAGED,
  RDS,
  AURORA,
  CLOUD_SQL,
  AZURE;

  /** No service makes its users superusers, so a superuser's server only has roles from a dump. */
  private static final String DETECT =
      """
      SELECT CASE
          WHEN (SELECT rolsuper FROM pg_roles WHERE rolname = current_user) THEN 'SELF_MANAGED'
          WHEN coalesce(to_regrole('rds_superuser'), to_regrole('rds_replication')) IS NOT NULL THEN
              CASE WHEN EXISTS (SELECT FROM pg_proc WHERE proname = 'aurora_version')
                  THEN 'AURORA' ELSE 'RDS' END
          WHEN to_regrole('cloudsqlsuperuser') IS NOT NULL THEN 'CLOUD_SQL'
          WHEN to_regrole('azure_pg_admin') IS NOT NULL THEN 'AZURE'
          ELSE 'SELF_MANAGED' END
      """;

  /** What to do about a finding: in words, as SQL, or both. */
  record Fix(String steps, @Nullable String sql) {
    Finding error(String check, String fault) {
      return Finding.error(check, fault + steps, sql);
    }

    Finding warning(String check, String fault) {
      return Finding.warning(check, fault + steps, sql);
    }
  }

  static Provider of(SourceConnection database) {
    return database.first(DETECT, row -> valueOf(row.getString(1))).orElseThrow();
  }

  /** Words to follow the server's version. */
  String label() {
    return switch (this) {
      case SELF_MANAGED -> "";
      case RDS -> " on Amazon RDS";
      case AURORA -> " on Amazon Aurora";
      case CLOUD_SQL -> " on Cloud SQL";
      case AZURE -> " on Azure";
    };
  }

  Fix enableDecoding() {
    return switch (this) {
      case SELF_MANAGED, AZURE -> setAndRestart("wal_level", "logical");
      case RDS, AURORA -> setAndRestart("rds.logical_replication", "1");
      case CLOUD_SQL -> setAndRestart("cloudsql.logical_decoding", "on");
    };
  }

  /** {@code user} is a quoted identifier. */
  Fix grantReplication(String user) {
    String attribute = "ALTER ROLE " + user + " REPLICATION;";
    return switch (this) {
      case SELF_MANAGED -> new Fix("", attribute);
      case RDS, AURORA ->
          new Fix(" Grant that as the master user.", "GRANT rds_replication TO " + user + ";");
      case CLOUD_SQL -> new Fix(" Grant that as a member of cloudsqlsuperuser.", attribute);
      case AZURE -> new Fix(" Grant that as the server's administrator.", attribute);
    };
  }

  Fix setAndRestart(String setting, String value) {
    String assignment = setting + " to " + value;
    return switch (this) {
      case SELF_MANAGED ->
          new Fix(
              "",
              "ALTER SYSTEM SET %s = %s;\n/* Then restart PostgreSQL. */"
                  .formatted(setting, value));
      case RDS ->
          steps("Set %s in a custom DB parameter group, and reboot the instance.", assignment);
      case AURORA ->
          steps(
              "Set %s in a custom DB cluster parameter group, and reboot the writer.", assignment);
      case CLOUD_SQL -> steps("Set the database flag %s, which restarts the instance.", assignment);
      case AZURE -> steps("Set the server parameter %s, and restart the server.", assignment);
    };
  }

  /** For a setting that needs no restart. */
  Fix set(String setting, String value) {
    String assignment = setting + " to " + value;
    return switch (this) {
      case SELF_MANAGED ->
          new Fix(
              "", "ALTER SYSTEM SET %s = %s;\nSELECT pg_reload_conf();".formatted(setting, value));
      case RDS, AURORA -> steps("Set %s in the instance's custom DB parameter group.", assignment);
      case CLOUD_SQL -> steps("Set the database flag %s, if your instance offers it.", assignment);
      case AZURE ->
          steps("Set the server parameter %s, if your server lets you change it.", assignment);
    };
  }

  private static Fix steps(String form, String assignment) {
    return new Fix(" " + form.replace("%s", assignment), null);
  }
}
