package dev.lopper.table;

import dev.lopper.change.Deletes;
import dev.lopper.schema.LiveTable;
import java.sql.Timestamp;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/**
 * Knows whether a target may hold rows of its own: rows that its source never had, or lost without
 * Lopper being meant to delete them. Every target may, until it is seen to hold none.
 */
@Service
public class TargetOnlyRowsTracker {
  private final JdbcClient jdbc;
  private final TableStates states;

  TargetOnlyRowsTracker(JdbcClient jdbc, TableStates states) {
    this.jdbc = jdbc;
    this.states = states;
  }

  public boolean possible(ReplicatedTable table) {
    return table.settings().adoptsTarget()
        || states.lastSeen(table.id()).filter(live -> ruledOut(table.id(), live)).isEmpty();
  }

  /**
   * For when no user has chosen. If no delete was missed, a row that the source lacks is somebody
   * else's.
   */
  public TargetOnlyRows defaultChoice(ReplicatedTable table, boolean missedDeletes) {
    return missedDeletes && !possible(table) ? TargetOnlyRows.DELETE : TargetOnlyRows.KEEP;
  }

  /** From now on the target may hold some, as when a TRUNCATE is ignored. */
  public void expect(long tableId) {
    jdbc.sql("DELETE FROM source_only_target WHERE table_id = ?").param(tableId).update();
  }

  /** The target, as last seen, holds none. That says nothing of a table that takes its place. */
  public void ruleOut(long tableId) {
    states
        .lastSeen(tableId)
        .ifPresent(
            live ->
                jdbc.sql(
                        """
                        INSERT INTO source_only_target VALUES (?, ?, ?) ON CONFLICT (table_id)
                        DO UPDATE SET target = excluded.target, created_at = excluded.created_at
                        """)
                    .params(tableId, name(live), Timestamp.from(live.createdAt()))
                    .update());
  }

  /** Call it in the transaction of every save, once the target has been looked at. */
  public void saved(@Nullable ReplicatedTable before, ReplicatedTable table) {
    if (before != null && leavesRowsBehind(before.settings(), table.settings())) {
      expect(table.id());
    } else if (states.lastSeen(table.id()).filter(live -> live.rows() == 0).isPresent()) {
      ruleOut(table.id());
    }
  }

  // The rows of another source, and those that were deleted softly, exist nowhere else.
  private static boolean leavesRowsBehind(TableSettings before, TableSettings after) {
    return !before.sameSource(after)
        || (before.deletes() == Deletes.SOFT && after.deletes() == Deletes.HARD);
  }

  private boolean ruledOut(long tableId, LiveTable live) {
    return jdbc.sql(
            "SELECT EXISTS (SELECT FROM source_only_target"
                + " WHERE table_id = ? AND target = ? AND created_at = ?)")
        .params(tableId, name(live), Timestamp.from(live.createdAt()))
        .query(Boolean.class)
        .single();
  }

  private static String name(LiveTable live) {
    return live.definition().name().toString();
  }
}
