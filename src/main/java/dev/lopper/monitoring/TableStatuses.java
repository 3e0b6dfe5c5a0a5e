package dev.lopper.monitoring;

import dev.lopper.inbox.Backlog;
import dev.lopper.inbox.Inbox;
import dev.lopper.inbox.UnmergedCount;
import dev.lopper.merge.MergeHistory;
import dev.lopper.merge.index.KeyIndexes;
import dev.lopper.merge.live.LiveViews;
import dev.lopper.operation.Operations;
import dev.lopper.source.Connectors;
import dev.lopper.support.RefusedException;
import dev.lopper.table.Alerts;
import dev.lopper.table.Holds;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.Suspensions;
import dev.lopper.table.TableState;
import dev.lopper.table.TableStates;
import java.time.Clock;
import java.time.Instant;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Transactional;

/** Gathers a table's status from the features that each know a part of it. */
@Service
public class TableStatuses {
  private final KeyIndexes indexes;
  private final LiveViews liveViews;
  private final TableStates states;
  private final Inbox inbox;

  private final MergeHistory history;
  private final Alerts alerts;
  private final Operations operations;
  private final Holds holds;
  private final Suspensions suspensions;
  private final JdbcClient jdbc;
  private final Clock clock;
  private final Connectors connectors;

  TableStatuses(
      TableStates states,
      Inbox inbox,
      MergeHistory history,
      Alerts alerts,
      Operations operations,
      Holds holds,
      Suspensions suspensions,
      JdbcClient jdbc,
      Clock clock,
      Connectors connectors,
      KeyIndexes indexes,
      LiveViews liveViews) {
    this.liveViews = liveViews;
    this.indexes = indexes;
    this.states = states;
    this.inbox = inbox;

    this.history = history;
    this.alerts = alerts;
    this.operations = operations;
    this.holds = holds;
    this.suspensions = suspensions;
    this.jdbc = jdbc;
    this.clock = clock;
    this.connectors = connectors;
  }

  /** From one snapshot, so that no change is seen as neither pending nor quarantined nor merged. */
  @Transactional(readOnly = true, isolation = Isolation.REPEATABLE_READ)
  public TableStatus of(ReplicatedTable table) {
    Instant now = clock.instant();
    TableState state =
        states.find(table.id()).orElseThrow(() -> RefusedException.notFound("table", table.name()));
    Freshness freshness =
        jdbc.sql(
                "SELECT f.* FROM replicated_table t "
                    + Freshness.join(connectors)
                    + "WHERE t.id = ?")
            .param(table.id())
            .query((row, index) -> Freshness.read(row, now))
            .single();
    Backlog backlog = inbox.backlog(table.id());
    UnmergedCount unmerged = inbox.unmerged(table.id());
    return new TableStatus(
        state.summary(),
        unmerged.pending(),
        unmerged.quarantined(),
        freshness.lastError(state.lastError()),
        freshness.syncedThrough(),
        freshness.sourceState(),
        freshness.sourceError(),
        backlog.bytes(),
        backlog.oldestAt(),
        backlog.lastChangeAt(),
        history.lastDoneAt(table.id()).orElse(null),
        inbox.adjusted(table.id()),
        indexes.status(table),
        liveViews.status(table, freshness.visibleThrough()),
        holds.of(table.id()),
        suspensions.of(table.id()),
        alerts.of(table.id()),
        operations.current(table.id()).orElse(null));
  }
}
