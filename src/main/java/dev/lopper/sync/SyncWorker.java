package dev.lopper.sync;

import dev.lopper.run.Worker;
import dev.lopper.source.Connectors;
import dev.lopper.source.RuleScans;
import dev.lopper.source.Source;
import dev.lopper.source.SourceException;
import dev.lopper.source.SourceMark;
import dev.lopper.source.SourceMarks;
import dev.lopper.source.Sources;
import dev.lopper.support.RefusedException;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.Tables;
import java.time.Clock;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.springframework.stereotype.Component;

/** Marks where each sync's source had got, and checks its tables until all have ended. */
@Component
class SyncWorker extends Worker {
  private static final int MAX_CONCURRENT = 4;
  private static final Duration SHORTEST_PAUSE = Duration.ofMillis(100);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);

  private final Syncs syncs;
  private final SyncCheck check;
  private final Tables tables;
  private final Sources sources;
  private final Connectors connectors;
  private final RuleScans scans;
  private final Clock clock;

  SyncWorker(
      Syncs syncs,
      SyncCheck check,
      Tables tables,
      Sources sources,
      Connectors connectors,
      RuleScans scans,
      Clock clock) {
    super("sync", MAX_CONCURRENT);
    this.scans = scans;
    this.syncs = syncs;
    this.check = check;
    this.tables = tables;
    this.sources = sources;
    this.connectors = connectors;
    this.clock = clock;
  }

  @Override
  protected List<Long> due() {
    return syncs.due();
  }

  @Override
  protected void work(long id) {
    Sync sync = syncs.find(id).filter(found -> found.endedAt() == null).orElse(null);
    if (sync == null) {
      return;
    }
    boolean hasAllTables = !syncs.awaitsRules(id) || takeInNewTables(sync);
    Map<ReplicatedTable, SyncProgress> unmarked = new LinkedHashMap<>();
    syncs
        .running(id)
        .forEach(
            (tableId, progress) -> {
              ReplicatedTable table = tables.find(tableId).orElse(null);
              if (table == null) {
                syncs.replace(id, tableId, progress, progress.failed("The table was deleted."));
              } else if (!Objects.equals(progress.source(), SyncProgress.sourceOf(table))) {
                syncs.replace(
                    id, tableId, progress, progress.failed("The table was given another source."));
              } else if (progress.mark() == null) {
                unmarked.put(table, progress);
              } else {
                syncs.replace(
                    id, tableId, progress, check.next(table, progress, sync.requestedAt()));
              }
            });
    mark(id, unmarked);
    if (hasAllTables && syncs.running(id).isEmpty()) {
      syncs.end(id);
    } else {
      syncs.postpone(id, clock.instant().plus(pause(sync)));
    }
  }

  /** A table that was created just before the call is part of what the source had committed. */
  private boolean takeInNewTables(Sync sync) {
    String source = Objects.requireNonNull(sync.source());
    RuleScans.Status rules = sources.find(source).flatMap(scans::status).orElse(null);
    if (rules != null
        && (rules.checkedAt() == null || rules.checkedAt().isBefore(sync.requestedAt()))) {
      scans.want(source, sync.requestedAt());
      return false;
    }
    syncs.rulesApplied(sync.id(), source, rules == null ? null : rules.error());
    return true;
  }

  // A mark that is taken after the call covers all that the source had committed at the call.
  private void mark(long id, Map<ReplicatedTable, SyncProgress> unmarked) {
    if (unmarked.isEmpty()) {
      return;
    }
    try {
      Source source =
          sources.get(Objects.requireNonNull(unmarked.values().iterator().next().source()));
      SourceMarks marks = connectors.of(source).mark(source, List.copyOf(unmarked.keySet()));
      unmarked.forEach(
          (table, progress) -> {
            SourceMark mark = marks.found().get(table.id());
            syncs.replace(
                id,
                table.id(),
                progress,
                mark != null
                    ? progress.marked(mark)
                    : check.sourceUnreadable(progress, marks.failed().get(table.id())));
          });
    } catch (SourceException | RefusedException failure) {
      unmarked.forEach(
          (table, progress) ->
              syncs.replace(
                  id,
                  table.id(),
                  progress,
                  check.sourceUnreadable(progress, failure.getMessage())));
    }
  }

  /** A tenth of its age, so that a long wait costs little and a short one ends promptly. */
  private Duration pause(Sync sync) {
    long tenth = Duration.between(sync.requestedAt(), clock.instant()).toMillis() / 10;
    return Duration.ofMillis(
        Math.max(SHORTEST_PAUSE.toMillis(), Math.min(tenth, LONGEST_PAUSE.toMillis())));
  }
}
