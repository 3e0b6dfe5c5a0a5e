package dev.lopper.operation.fill;

import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableStates;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/** Remembers the targets that came with rows, in which another tool may have left duplicates. */
@Service
public class Adoptions {
  private final JdbcClient jdbc;
  private final TableStates states;

  Adoptions(JdbcClient jdbc, TableStates states) {
    this.jdbc = jdbc;
    this.states = states;
  }

  public boolean unchecked(long tableId) {
    return jdbc.sql("SELECT EXISTS (SELECT FROM unchecked_adoption WHERE table_id = ?)")
        .param(tableId)
        .query(Boolean.class)
        .single();
  }

  public void checked(long tableId) {
    jdbc.sql("DELETE FROM unchecked_adoption WHERE table_id = ?").param(tableId).update();
  }

  public void saved(@Nullable ReplicatedTable before, ReplicatedTable table) {
    if (before != null && before.settings().sameTarget(table.settings())) {
      return;
    }
    checked(table.id());
    if (states.lastSeen(table.id()).filter(live -> live.rows() > 0).isPresent()) {
      jdbc.sql("INSERT INTO unchecked_adoption VALUES (?)").param(table.id()).update();
    }
  }
}
