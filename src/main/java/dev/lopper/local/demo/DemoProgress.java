package dev.lopper.local.demo;

import java.sql.Timestamp;
import java.time.Instant;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Remembers, across restarts, which examples are set up and which tables are theirs. */
@Component
class DemoProgress {
  private final JdbcClient jdbc;

  DemoProgress(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  boolean isReady(String example) {
    return jdbc.sql("SELECT EXISTS (SELECT FROM demo_example WHERE name = ? AND ready)")
        .param(example)
        .query(Boolean.class)
        .single();
  }

  /** When setting it up first began. */
  Instant begin(String example, Instant now) {
    return jdbc.sql(
            """
            INSERT INTO demo_example (name, began_at) VALUES (?, ?)
            ON CONFLICT (name) DO UPDATE SET name = excluded.name RETURNING began_at
            """)
        .params(example, Timestamp.from(now))
        .query(Timestamp.class)
        .single()
        .toInstant();
  }

  void linkTable(String example, long tableId) {
    jdbc.sql("UPDATE demo_example SET table_id = ? WHERE name = ?")
        .params(tableId, example)
        .update();
  }

  /** Says whether the table was an example's. */
  boolean unlinkTable(long tableId) {
    String sql = "UPDATE demo_example SET table_id = NULL WHERE table_id = ?";
    return jdbc.sql(sql).param(tableId).update() > 0;
  }

  void finish(String example) {
    jdbc.sql("UPDATE demo_example SET ready = true WHERE name = ?").param(example).update();
  }

  /** In a transaction, the table stays the example's until that ends. */
  Optional<Long> tableOf(String example) {
    return jdbc.sql(
            "SELECT table_id FROM demo_example WHERE name = ? AND table_id IS NOT NULL FOR SHARE")
        .param(example)
        .query(Long.class)
        .optional();
  }
}
