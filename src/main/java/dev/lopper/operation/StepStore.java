package dev.lopper.operation;

import java.util.HashMap;
import java.util.Map;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** What an operation has done so far: its steps' outcomes. */
@Repository
class StepStore {
  private final JdbcClient jdbc;

  StepStore(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  Map<String, String> outcomes(long id) {
    Map<String, String> outcomes = new HashMap<>();
    jdbc.sql("SELECT name, outcome FROM operation_step WHERE operation_id = ?")
        .param(id)
        .query(
            row -> {
              outcomes.put(row.getString(1), row.getString(2));
            });
    return outcomes;
  }

  void add(long id, String name, String outcome) {
    jdbc.sql("INSERT INTO operation_step VALUES (?, ?, ?)").params(id, name, outcome).update();
  }

  void replace(long id, String name, String outcome) {
    jdbc.sql(
            "INSERT INTO operation_step VALUES (?, ?, ?)"
                + " ON CONFLICT (operation_id, name) DO UPDATE SET outcome = excluded.outcome")
        .params(id, name, outcome)
        .update();
  }
}
