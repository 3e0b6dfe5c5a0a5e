package dev.lopper.source;

import java.util.HashMap;
import java.util.Map;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** How far each table has been read, in its connector's own notation, for each part of its feed. */
@Service
public class Positions {
  private final JdbcClient jdbc;

  Positions(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  public Map<Integer, String> of(long tableId) {
    Map<Integer, String> positions = new HashMap<>();
    jdbc.sql("SELECT part, position FROM source_position WHERE table_id = ?")
        .param(tableId)
        .query(
            row -> {
              positions.put(row.getInt("part"), row.getString("position"));
            });
    return positions;
  }

  /** Call it in the transaction that appends the segments which reach this position. */
  @Transactional(propagation = Propagation.MANDATORY)
  public void save(long tableId, int part, String position) {
    jdbc.sql(
            "INSERT INTO source_position VALUES (?, ?, ?) ON CONFLICT (table_id, part)"
                + " DO UPDATE SET position = excluded.position")
        .params(tableId, part, position)
        .update();
  }

  public void forget(long tableId) {
    jdbc.sql("DELETE FROM source_position WHERE table_id = ?").param(tableId).update();
  }
}
