package dev.lopper.lifecycle.rules;

import dev.lopper.lifecycle.config.ApplyLock;
import dev.lopper.lifecycle.config.StartupFile;
import dev.lopper.run.Worker;
import dev.lopper.source.Connectors;
import dev.lopper.source.Offer;
import dev.lopper.source.OfferedTables;
import dev.lopper.source.ReplicationRule;
import dev.lopper.source.RuleScans;
import dev.lopper.source.Source;
import dev.lopper.source.Sources;
import dev.lopper.support.RefusedException;
import dev.lopper.support.Texts;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/** Compares each source's tables with its rules every few seconds, and adds those that are new. */
@Component
class RuleWorker extends Worker {
  private static final int MAX_CONCURRENT = 2;
  private static final int ADDED_AT_ONCE = 5;
  private static final Duration INTERVAL = Duration.ofSeconds(10);

  /** After so many, it reads the settings and the catalog again. */
  private static final int TRIES_PER_SCAN = 50;

  private static final String DELETED =
      "It was deleted in Lopper, so no rule adds it again. To replicate it, add it yourself.";

  private final Sources sources;
  private final Connectors connectors;
  private final OfferedTables offered;
  private final RuleScans scans;
  private final RuleTableAdder adder;
  private final ApplyLock applyLock;
  private final StartupFile startupFile;
  private final Clock clock;

  RuleWorker(
      Sources sources,
      Connectors connectors,
      OfferedTables offered,
      RuleScans scans,
      RuleTableAdder adder,
      ApplyLock applyLock,
      StartupFile startupFile,
      Clock clock) {
    super("rules", MAX_CONCURRENT);
    this.sources = sources;
    this.connectors = connectors;
    this.offered = offered;
    this.scans = scans;
    this.adder = adder;
    this.applyLock = applyLock;
    this.startupFile = startupFile;
    this.clock = clock;
  }

  @Override
  protected List<Long> due() {
    return scans.due();
  }

  @Override
  protected void work(long sourceId) {
    // A file's own settings for a table, such as its excluded columns, outrank a rule's.
    if (!applyLock.held()) {
      sources.find(sourceId).ifPresent(this::scan);
    }
  }

  private void scan(Source source) {
    Instant started = clock.instant();
    List<Offer> offers;
    try {
      offers = connectors.offers(source);
    } catch (RefusedException unreachable) {
      scans.scanned(source, started, unreachable.detail(), clock.instant().plus(INTERVAL));
      return;
    }
    Map<String, RuleScans.Try> tries = scans.tries(source.name());
    List<OfferedTables.Unreplicated> open =
        offered.unreplicated(source, offers, startupFile.awaitedOrigins(source.name()));
    Set<String> names = open.stream().map(each -> each.offer().name()).collect(Collectors.toSet());
    tries.keySet().stream()
        .filter(name -> !names.contains(name))
        .forEach(name -> scans.forget(source.name(), name));

    List<RuleCandidate> due = new ArrayList<>();
    for (OfferedTables.Unreplicated each : open) {
      RuleCandidate candidate =
          new RuleCandidate(
              source, each.rule(), each.offer(), offers, tries.get(each.offer().name()));
      if (each.deleted() && !candidate.skippedFor(DELETED)) {
        scans.save(source.name(), candidate.skipped(DELETED, started));
      } else if (!each.deleted() && candidate.due(started)) {
        due.add(candidate);
      }
    }
    due.sort(Comparator.comparing(RuleCandidate::triedAsItIs));
    add(source, due, started);
  }

  private void add(Source source, List<RuleCandidate> due, Instant started) {
    // One failure of a destination or of the server stands for all of a rule's tables.
    Map<ReplicationRule, String> failures = new LinkedHashMap<>();
    int tried = 0;
    boolean complete = true;
    for (int from = 0; from < due.size(); from += ADDED_AT_ONCE) {
      List<RuleCandidate> group =
          due.subList(from, Math.min(from + ADDED_AT_ONCE, due.size())).stream()
              .filter(each -> !failures.containsKey(each.rule()))
              .toList();
      if (group.isEmpty()) {
        continue;
      }
      if (tried >= TRIES_PER_SCAN
          || applyLock.held()
          || !sources.find(source.name()).equals(Optional.of(source))) {
        complete = group.get(0).triedAsItIs();
        break;
      }
      tried += group.size();
      adder
          .addAll(group)
          .forEach(
              (rule, why) ->
                  failures.put(rule, "The rule " + rule.tables() + " cannot add tables. " + why));
    }
    Instant now = clock.instant();
    scans.scanned(
        source,
        complete ? started : null,
        Texts.orNull(String.join(" ", failures.values())),
        complete ? now.plus(INTERVAL) : now);
  }
}
