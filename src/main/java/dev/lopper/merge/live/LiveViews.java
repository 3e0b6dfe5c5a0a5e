package dev.lopper.merge.live;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.Catalog;
import dev.lopper.bigquery.DestinationClients;
import dev.lopper.bigquery.Destinations;
import dev.lopper.bigquery.FailureKind;
import dev.lopper.bigquery.sql.LiveViewSql;
import dev.lopper.inbox.Inbox;
import dev.lopper.merge.live.LiveViewState.Deployed;
import dev.lopper.run.DispatchSignal;
import dev.lopper.run.Run;
import dev.lopper.run.Runs;
import dev.lopper.schema.TableName;
import dev.lopper.support.RefusedException;
import dev.lopper.table.AlertKind;
import dev.lopper.table.Alerts;
import dev.lopper.table.LiveViewSetting;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableSettings;
import java.time.Instant;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Service;

/** What saves, merges and operations must tell a table's live view, and what they ask of it. */
@Service
public class LiveViews {
  private static final Logger LOG = LoggerFactory.getLogger(LiveViews.class);

  private final LiveViewStore store;
  private final Inbox inbox;
  private final Runs runs;
  private final Alerts alerts;
  private final Destinations destinations;
  private final DestinationClients clients;
  private final DispatchSignal signal;

  LiveViews(
      LiveViewStore store,
      Inbox inbox,
      Alerts alerts,
      Destinations destinations,
      DestinationClients clients,
      DispatchSignal signal,
      Runs runs) {
    this.runs = runs;
    this.store = store;
    this.inbox = inbox;
    this.alerts = alerts;
    this.destinations = destinations;
    this.clients = clients;
    this.signal = signal;
  }

  /** In the save's transaction. Turning the view off merges what waits. */
  public void saved(ReplicatedTable table) {
    LiveViewSetting setting = table.settings().liveView();
    if (setting != null) {
      store.turnOn(table.id(), setting.mergeInterval());
      // A merge that has begun must not wait for the longer interval.
      if (!runs.unclosed(table.id(), Run.FLUSH).isEmpty()
          || runs.lastAllFailed(table.id(), Run.FLUSH, 1)) {
        inbox.hurry(table.id());
      }
      signal.send();
    } else if (store.turnOff(table.id())) {
      inbox.hurry(table.id());
      signal.send();
    }
  }

  /** In the transaction that deletes a table. Its view goes on showing the target. */
  public void deleting(ReplicatedTable table, boolean force) {
    Deployed deployed =
        store
            .find(table.id())
            .filter(state -> state.recent() != null)
            .map(LiveViewState::deployed)
            .orElse(null);
    try {
      if (deployed != null) {
        detach(deployed);
      }
    } catch (BigQueryFailureException failure) {
      if (!force) {
        throw RefusedException.of(
            RefusedException.Reason.UPSTREAM,
            "The live view's recent changes could not be dropped. Try again, or delete with force=true. "
                + failure.sentence());
      }
      LOG.warn(
          "The recent changes of {} are left in BigQuery: {}", table.name(), failure.sentence());
    }
  }

  /** Has what is pending now loaded, without waiting for the flush interval. */
  public void refresh(ReplicatedTable table) {
    if (table.settings().liveView() == null) {
      throw RefusedException.conflict("The table '" + table.name() + "' has no live view.");
    }
    store.refreshThrough(table.id(), inbox.lastNumber(table.id()));
    signal.send();
  }

  /**
   * The last segment that a merge may take: those that the view shows, or else those that it
   * cannot. A merge that got ahead of the view would show half applied. Empty if it must wait for a
   * load.
   */
  public OptionalLong mergeLimit(long tableId) {
    LiveViewState state = store.find(tableId).orElse(null);
    if (state == null) {
      return OptionalLong.of(Long.MAX_VALUE);
    }
    if (state.load() != null || (state.stale() && state.recent() != null)) {
      return OptionalLong.empty();
    }
    if (state.loadedThrough() > 0) {
      return OptionalLong.of(state.loadedThrough());
    }
    return OptionalLong.of(
        state.mergeSeconds() == null || state.problem() != null
            ? Long.MAX_VALUE
            : state.refusedThrough());
  }

  /** In the transaction that records a merge. */
  public void merged(long tableId) {
    store.markStale(tableId);
  }

  /**
   * Shows the target alone until the next load: while an operation changes the columns that the
   * view names, or once a copy has outdated its rows.
   */
  public void detachUntilReloaded(ReplicatedTable table) {
    store
        .find(table.id())
        .filter(state -> state.recent() != null)
        .ifPresent(
            state -> {
              showTargetAlone(table, state, null);
              store.markStale(table.id());
            });
  }

  /**
   * {@code visibleThrough} comes from what knows the source's progress. Null if the view is off.
   */
  public @Nullable LiveViewStatus status(ReplicatedTable table, @Nullable Instant visibleThrough) {
    TableSettings settings = table.settings();
    LiveViewSetting setting = settings.liveView();
    LiveViewState state = setting == null ? null : store.find(table.id()).orElse(null);
    if (setting == null || state == null) {
      return null;
    }
    Instant oldest = inbox.backlog(table.id()).oldestAt();
    TableName target =
        new TableName(
            destinations.get(settings.destination()).project(),
            settings.dataset(),
            settings.table());
    return new LiveViewStatus(
        LiveViewSetting.viewOf(target).toString(),
        visibleThrough,
        state.loadedAt(),
        store.changesAfter(table.id(), state.visibleThrough()),
        oldest == null
            ? null
            : oldest.plus(
                state.problem() == null ? setting.mergeInterval() : settings.flushInterval()),
        state.problem());
  }

  /** Makes the view a plain one of the target, and drops the recent changes. */
  void showTargetAlone(ReplicatedTable table, LiveViewState state, @Nullable String problem) {
    Deployed old = state.deployed();
    if (old != null) {
      detach(old);
    }
    Deployed plain = null;
    if (table.settings().liveView() != null) {
      String destination = table.settings().destination();
      plain =
          new Deployed(
              destination, table.settings().targetIn(clients.open(destination)), null, "", 0);
      detach(plain);
    }
    store.showsTargetAlone(table.id(), state, plain, problem);
    if (problem == null) {
      alerts.clear(table.id(), AlertKind.LIVE_VIEW_SUSPENDED);
    } else {
      alerts.raise(
          table.id(),
          AlertKind.LIVE_VIEW_SUSPENDED,
          "The live view shows only merged rows, and changes are merged at each flush interval. "
              + problem);
    }
  }

  private void detach(Deployed deployed) {
    if (destinations.find(deployed.destination()).isEmpty()) {
      return;
    }
    Catalog catalog = clients.open(deployed.destination()).catalog();
    try {
      catalog.putView(
          LiveViewSetting.viewOf(deployed.target()), LiveViewSql.targetAlone(deployed.target()));
    } catch (BigQueryFailureException failure) {
      // With the target gone or the name taken, no view of Lopper's shows anything.
      if (deployed.recent() != null
          && failure.kind() != FailureKind.NOT_FOUND
          && failure.kind() != FailureKind.DUPLICATE) {
        throw failure;
      }
      failure.rethrowIfTemporary();
    }
    if (deployed.recent() != null) {
      catalog.drop(deployed.recent());
    }
  }
}
