package dev.lopper.compatibility;

import java.nio.file.Path;
import java.util.stream.Collectors;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** The DuckDB file of a sandbox that is not running, as a script. */
final class SandboxDump {
  private static final String YEAR_2200 = "7258118400000";

  private SandboxDump() {}

  /** Tables that would expire, as staging tables do, are given until the year 2200. */
  static String script(Path folder) {
    try (SingleConnectionDataSource file = open(folder)) {
      JdbcTemplate duck = new JdbcTemplate(file);
      duck.execute(
          """
          UPDATE catalog SET expires = @,
            resource = regexp_replace(resource, '("expirationTime":"?)\\d+', '\\1@')
          WHERE expires < @ AND resource <> ''
          """
              .replace("@", YEAR_2200));
      StringBuilder script = new StringBuilder();
      for (var table : duck.queryForList("FROM duckdb_tables() ORDER BY table_name")) {
        Object name = table.get("table_name");
        script.append(table.get("sql")).append('\n');
        for (var row : duck.queryForList("SELECT COLUMNS(*)::VARCHAR FROM " + name)) {
          script.append(
              row.values().stream()
                  .map(SandboxDump::literal)
                  .collect(Collectors.joining(", ", "INSERT INTO " + name + " VALUES (", ");\n")));
        }
      }
      return script.toString();
    }
  }

  static void restore(Path folder, String script) {
    try (SingleConnectionDataSource file = open(folder)) {
      new JdbcTemplate(file).execute(script);
    }
  }

  private static String literal(Object text) {
    return text == null ? "NULL" : "'" + text.toString().replace("'", "''") + "'";
  }

  private static SingleConnectionDataSource open(Path folder) {
    String options = ";autoinstall_known_extensions=false;autoload_known_extensions=false";
    return new SingleConnectionDataSource(
        "jdbc:duckdb:" + folder.resolve("sandbox.duckdb") + options, true);
  }
}
