package dev.lopper.operation;

import static dev.lopper.testing.TestTable.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lopper.testing.KillScenario;
import dev.lopper.testing.LopperProcess;
import dev.lopper.testing.TestTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.springframework.jdbc.support.JdbcUtils;
import tools.jackson.databind.JsonNode;

/** A verification, killed after it has digested some chunks of its source. */
public final class KilledVerification implements KillScenario {
  private final LopperProcess lopper;
  private SourceDatabase source;
  private TestTable table;
  private TableOperations operations;
  private Connection lock;
  private long id;

  public KilledVerification(LopperProcess lopper) {
    this.lopper = lopper;
  }

  @Override
  public void begin(int kill) {
    if (kill < LAST_KILL) {
      return;
    }
    source = new SourceDatabase(lopper.api(), lopper.bigQuery());
    table = source.orders(1000, 5).save();
    operations = new TableOperations(lopper.api(), table.route());
    operations.awaitState(operations.newest(), "DONE");
    lopper.bigQuery().execute("UPDATE " + table.target() + " SET note = '' WHERE id = 7");
    try {
      lock = source.server.connect(source.name);
      id = operations.start("verify", "{'duplicates': false}");
      letOneReadPass();
      await().until(() -> letOneReadPass().matches("Reading the source: [2-9]00 .*"));
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Whoever waits for the table gets it before this takes it again. */
  private String letOneReadPass() throws SQLException {
    try (Statement statement = lock.createStatement()) {
      statement.execute("COMMIT; BEGIN; LOCK " + table.name);
    }
    return operations.awaitThat(id, any -> true).path("doing").asString("");
  }

  @Override
  public void awaitKillPoint(int kill) {}

  @Override
  public void whileDown(int kill) {
    if (kill == LAST_KILL) {
      try {
        lock.close();
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      }
      // If the first chunk were read again, this row's partition would differ too.
      source.run(table, "UPDATE $T SET status = 'paid' WHERE id = 1");
    }
  }

  @Override
  public void assertNothingLostOrDuplicated() {
    JsonNode done = operations.awaitState(id, "DONE");
    JsonNode found = operations.findings(done).get("comparison");

    assertThat(operations.jobKinds(done)).containsOnlyOnce("DIGEST", "VERIFY");
    assertThat(found.get("sourceRows").asInt()).isEqualTo(1000);
    assertThat(found.at("/coverage/comparedByRows/partitions")).isEqualTo(json("['2010-01-03']"));
    assertThat(found.get("differences"))
        .containsExactly(json("{'key': ['7'], 'fault': 'DIFFERENT', 'columns': ['note']}"));
  }

  @Override
  public void close() {
    // Left open after a failure, it would keep other tests' slots from being created.
    JdbcUtils.closeConnection(lock);
    if (source != null) {
      source.close();
    }
  }
}
