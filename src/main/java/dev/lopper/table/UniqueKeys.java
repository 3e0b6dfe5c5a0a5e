package dev.lopper.table;

import dev.lopper.schema.HistoryTable;
import dev.lopper.schema.LiveTable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/**
 * Knows whether each key has at most one row in its target. Only then does a merge rely on counts,
 * in which one doubled key would hide one missed key.
 */
@Service
public class UniqueKeys {
  /** Stored by name, except that a table with unique keys has no row. */
  public enum State {
    UNIQUE,
    CHECK_DUE,
    /** The one automatic check is under way, or has failed or been cancelled. */
    CHECK_STARTED,
    DUPLICATES
  }

  private final JdbcClient jdbc;
  private final Alerts alerts;

  UniqueKeys(JdbcClient jdbc, Alerts alerts) {
    this.jdbc = jdbc;
    this.alerts = alerts;
  }

  public boolean known(long tableId) {
    return of(tableId) == State.UNIQUE;
  }

  /** Whether the automatic check has only just been asked for, and may well end in a moment. */
  public boolean checkIsRecent(long tableId) {
    return jdbc.sql(
            """
            SELECT EXISTS (SELECT FROM key_doubt
                WHERE table_id = ? AND state <> 'DUPLICATES' AND since > now() - interval '20 seconds')
            """)
        .param(tableId)
        .query(Boolean.class)
        .single();
  }

  public State of(long tableId) {
    return select("", tableId);
  }

  /** The same, and any state but UNIQUE stays as it is until the transaction ends. */
  public State lock(long tableId) {
    return select(" FOR UPDATE", tableId);
  }

  private State select(String suffix, long tableId) {
    return jdbc.sql("SELECT state FROM key_doubt WHERE table_id = ?" + suffix)
        .param(tableId)
        .query(State.class)
        .optional()
        .orElse(State.UNIQUE);
  }

  /** For whoever has seen the whole target to have no duplicate. */
  public void confirm(long tableId) {
    jdbc.sql("DELETE FROM key_doubt WHERE table_id = ?").param(tableId).update();
    alerts.clear(tableId, AlertKind.DUPLICATE_KEYS);
  }

  /** This outlasts its alert's being dismissed. */
  public void foundDuplicates(long tableId, String message) {
    set(tableId, State.DUPLICATES);
    alerts.raise(tableId, AlertKind.DUPLICATE_KEYS, message);
  }

  public void checkStarted(long tableId) {
    set(tableId, State.CHECK_STARTED);
  }

  /** A key may have been doubled unseen. */
  public void requireCheck(long tableId) {
    if (of(tableId) != State.DUPLICATES) {
      set(tableId, State.CHECK_DUE);
    }
  }

  /** What was known of one BigQuery table says nothing of another that takes its place. */
  void targetSeen(long tableId, Optional<LiveTable> before, LiveTable live) {
    if (before.filter(old -> sameTable(old, live)).isEmpty()) {
      forget(tableId, live);
    }
  }

  /** Call it in the transaction of every save. */
  public void saved(@Nullable ReplicatedTable before, ReplicatedTable table, LiveTable live) {
    if (before == null || before.settings().primaryKey().equals(table.settings().primaryKey())) {
      return;
    }
    boolean widened = table.settings().primaryKey().containsAll(before.settings().primaryKey());
    if (!widened || !known(table.id())) {
      forget(table.id(), live);
    }
  }

  private void forget(long tableId, LiveTable live) {
    if (live.rows() == 0 || HistoryTable.describes(live.definition())) {
      confirm(tableId);
    } else {
      set(tableId, State.CHECK_DUE);
    }
  }

  private static boolean sameTable(LiveTable one, LiveTable other) {
    return one.definition().name().equals(other.definition().name())
        && one.createdAt().equals(other.createdAt());
  }

  private void set(long tableId, State state) {
    jdbc.sql(
            """
            INSERT INTO key_doubt SELECT id, ? FROM replicated_table WHERE id = ?
            ON CONFLICT (table_id) DO UPDATE SET state = excluded.state, since = now()
            """)
        .params(state.name(), tableId)
        .update();
  }
}
