package dev.lopper.table;

import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/** Whether each key has at most one row in its target. Only then can a merge rely on counts. */
@Service
public class UniqueKeys {
  private final JdbcClient jdbc;

  UniqueKeys(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  public boolean known(long tableId) {
    return jdbc.sql("SELECT NOT EXISTS (SELECT FROM unchecked_adoption WHERE table_id = ?)")
        .param(tableId)
        .query(Boolean.class)
        .single();
  }
}
