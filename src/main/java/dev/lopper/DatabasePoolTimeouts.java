package dev.lopper;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.stereotype.Component;

/**
 * The pool has one timeout for two cases. It is set short, so that an outage is reported soon, and
 * this waits several times as long when the pool is merely busy.
 */
final class DatabasePoolTimeouts extends DelegatingDataSource {
  private static final int MAX_WAITS = 6;

  @Component
  static class Installer implements BeanPostProcessor {
    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
      return bean instanceof HikariDataSource pool ? new DatabasePoolTimeouts(pool) : bean;
    }
  }

  private final HikariDataSource pool;

  DatabasePoolTimeouts(HikariDataSource pool) {
    super(pool);
    this.pool = pool;
  }

  @Override
  public Connection getConnection() throws SQLException {
    for (int waits = 1; ; waits++) {
      try {
        return pool.getConnection();
      } catch (SQLTransientConnectionException timeout) {
        if (waits == MAX_WAITS || cannotConnect(timeout)) {
          throw timeout;
        }
      }
    }
  }

  /** The cause is the last attempt to connect, if that failed. One may also hang. */
  private boolean cannotConnect(SQLTransientConnectionException timeout) {
    HikariPoolMXBean connections = pool.getHikariPoolMXBean();
    return timeout.getCause() != null
        || connections == null
        || connections.getTotalConnections() == 0;
  }
}
