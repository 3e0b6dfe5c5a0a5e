package dev.lopper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.lopper.testing.Scratch;
import dev.lopper.testing.TestPostgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import org.junit.jupiter.api.Test;

class DatabasePoolTimeoutsIT {
  /** A pool of one, whose connection comes back during the third wait for it. */
  private static final class Pool extends HikariDataSource {
    private Connection taken;
    private int waits;

    Pool(String database) {
      TestPostgres server = TestPostgres.shared();
      setJdbcUrl(server.jdbcUrl(database));
      setUsername(server.user());
      setPassword(server.password());
      setMaximumPoolSize(1);
      setConnectionTimeout(250);
      addDataSourceProperty("loginTimeout", "30");
    }

    void exhaust() throws SQLException {
      taken = super.getConnection();
    }

    @Override
    public Connection getConnection() throws SQLException {
      if (++waits == 3 && taken != null) {
        taken.close();
      }
      return super.getConnection();
    }
  }

  @Test
  void aBusyPoolIsWaitedFor() throws SQLException {
    try (Pool pool = new Pool(TestPostgres.shared().createDatabase())) {
      pool.exhaust();

      try (Connection connection = new DatabasePoolTimeouts(pool).getConnection()) {
        assertThat(connection.isValid(30)).isTrue();
      }
      assertThat(pool.waits).isEqualTo(3);
    }
  }

  @Test
  void aDatabaseThatTakesNoConnectionIsWaitedForOnce() {
    try (Pool pool = new Pool(Scratch.uniqueName())) {
      pool.setInitializationFailTimeout(-1);

      assertThatThrownBy(new DatabasePoolTimeouts(pool)::getConnection)
          .isInstanceOf(SQLTransientConnectionException.class);
      assertThat(pool.waits).isOne();
    }
  }
}
