package dev.lopper.lifecycle.config;

import dev.lopper.support.RefusedException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Lets one configuration be applied at a time, over all replicas. */
@Component
public class ApplyLock {
  // Nothing but another configuration waits for this lock, so its holder may take its time.
  private static final String TAKE =
      """
      SELECT pg_try_advisory_xact_lock(hashtext('configuration')),
        set_config('idle_in_transaction_session_timeout', '1h', true),
        (SELECT set_config(name, '0', true) FROM pg_settings WHERE name = 'transaction_timeout')
      """;

  private final DataSource database;

  ApplyLock(DataSource database) {
    this.database = database;
  }

  /** Whether one is being applied now, on any replica. */
  public boolean held() {
    return JdbcClient.create(database)
        .sql(
            """
    SELECT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND objid = hashtext('configuration')::oid
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))
    """)
        .query(Boolean.class)
        .single();
  }

  /** The lock has a connection of its own, so that each save commits by itself. */
  <T> T holding(Supplier<T> work) {
    try (Connection connection = database.getConnection()) {
      connection.setAutoCommit(false);
      try (Statement statement = connection.createStatement();
          ResultSet taken = statement.executeQuery(TAKE)) {
        if (!taken.next() || !taken.getBoolean(1)) {
          throw RefusedException.conflict(
              "Another configuration is being applied. Try again in a moment.");
        }
        return work.get();
      } finally {
        connection.rollback();
      }
    } catch (SQLException e) {
      throw new UncategorizedSQLException("Locking the configuration", TAKE, e);
    }
  }
}
