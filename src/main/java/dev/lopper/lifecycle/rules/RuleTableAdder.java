package dev.lopper.lifecycle.rules;

import dev.lopper.bigquery.BigQueryFailureException;
import dev.lopper.bigquery.Destination;
import dev.lopper.bigquery.DestinationClient;
import dev.lopper.bigquery.DestinationClients;
import dev.lopper.bigquery.Destinations;
import dev.lopper.lifecycle.SaveGuard;
import dev.lopper.lifecycle.SavePlan;
import dev.lopper.lifecycle.SaveReview;
import dev.lopper.lifecycle.TableLifecycle;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.TableName;
import dev.lopper.source.OfferedTables;
import dev.lopper.source.ReplicationRule;
import dev.lopper.source.RuleScans;
import dev.lopper.source.Sources;
import dev.lopper.support.FieldProblem;
import dev.lopper.support.RefusedException;
import dev.lopper.table.TableValidator;
import dev.lopper.table.Tables;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.stereotype.Component;

/** Adds a rule's tables, each into a BigQuery table of its own making, or stores why not. */
@Component
class RuleTableAdder {
  private static final Logger LOG = LoggerFactory.getLogger(RuleTableAdder.class);
  private static final Duration RETRY = Duration.ofSeconds(45);

  /** For a table whose fault the source's catalog shows, and so also its fix. */
  private static final Duration SLOW_RETRY = Duration.ofMinutes(10);

  private static final Set<String> FIELDS_OF_THE_RULE =
      Set.of("destination", "dataset", "source.name");

  /** A user has added or deleted the table since the scan, which outranks the rule. */
  private static final class ClaimedException extends RuntimeException {}

  private final TableLifecycle lifecycle;
  private final Tables tables;
  private final OfferedTables offered;
  private final DestinationClients clients;
  private final Sources sources;

  private final Destinations destinations;
  private final RuleScans scans;
  private final Clock clock;

  RuleTableAdder(
      TableLifecycle lifecycle,
      Tables tables,
      OfferedTables offered,
      Destinations destinations,
      RuleScans scans,
      Sources sources,
      DestinationClients clients,
      Clock clock) {
    this.clients = clients;
    this.sources = sources;
    this.lifecycle = lifecycle;
    this.tables = tables;
    this.offered = offered;

    this.destinations = destinations;
    this.scans = scans;
    this.clock = clock;
  }

  /** A table's names in Lopper and in BigQuery. */
  private record Naming(String name, String target) {}

  /**
   * Adds them at the same time, since each mostly waits for the source and for BigQuery. Gives, by
   * rule, a failure that its other tables would have too.
   */
  Map<ReplicationRule, String> addAll(List<RuleCandidate> candidates) {
    List<Naming> taken = new ArrayList<>();
    Map<ReplicationRule, String> failures = new ConcurrentHashMap<>();
    List<CompletableFuture<Void>> adding = new ArrayList<>();
    for (RuleCandidate candidate : candidates) {
      Naming naming = name(candidate, taken);
      taken.add(naming);
      adding.add(
          CompletableFuture.runAsync(
              () -> add(candidate, naming).ifPresent(why -> failures.put(candidate.rule(), why)),
              work -> new Thread(work, "rule-" + candidate.source().name()).start()));
    }
    CompletableFuture.allOf(adding.toArray(CompletableFuture[]::new)).join();
    return failures;
  }

  private Naming name(RuleCandidate candidate, List<Naming> taken) {
    ReplicationRule rule = candidate.rule();
    String origin = candidate.offer().name();
    String project = destinations.find(rule.destination()).map(Destination::project).orElse("");
    return new Naming(
        OfferedTables.firstName(
            candidate.source(),
            origin,
            each ->
                taken.stream().map(Naming::name).noneMatch(each::equals)
                    && tables.find(each).isEmpty()),
        OfferedTables.firstName(
            candidate.source(),
            origin,
            each ->
                taken.stream().map(Naming::target).noneMatch(each::equalsIgnoreCase)
                    && tables.writerOf(new TableName(project, rule.dataset(), each)).isEmpty()));
  }

  private Optional<String> add(RuleCandidate candidate, Naming naming) {
    String source = candidate.source().name();
    try {
      requireUnclaimed(candidate);
      SavePlan plan = plan(candidate, naming);
      scans.save(source, candidate.creating(plan.target().name(), clock.instant()));
      lifecycle.create(plan, guard(candidate, plan));
      scans.forget(source, candidate.offer().name());
    } catch (ClaimedException claimed) {
      scans.forget(source, candidate.offer().name());
    } catch (RefusedException refusal) {
      String reason =
          refusal.problemsOrDetail().stream()
              .map(FieldProblem::message)
              .distinct()
              .collect(Collectors.joining(" "));
      if (refusal.reason() == RefusedException.Reason.UPSTREAM
          || refusal.problems().stream()
              .map(FieldProblem::field)
              .anyMatch(FIELDS_OF_THE_RULE::contains)) {
        return Optional.of(reason);
      }
      skip(candidate, reason);
    } catch (DataAccessException ownDatabase) {
      throw ownDatabase;
    } catch (RuntimeException unexpected) {
      LOG.warn("A rule of source {} could not add a table", source, unexpected);
      skip(candidate, "Adding it failed. Lopper's log says why.");
    }
    return Optional.empty();
  }

  private void requireUnclaimed(RuleCandidate candidate) {
    if (offered.claimed(candidate.source(), candidate.all(), candidate.offer())) {
      throw new ClaimedException();
    }
  }

  private SaveGuard guard(RuleCandidate candidate, SavePlan plan) {
    return new SaveGuard() {
      @Override
      public void checkExisting(LiveTable table) {
        refuseExisting(candidate, plan, table);
      }

      @Override
      public void checkBeforeCommit() {
        requireUnclaimed(candidate);
      }
    };
  }

  private void skip(RuleCandidate candidate, String reason) {
    scans.save(
        candidate.source().name(),
        candidate.skipped(
            reason, clock.instant().plus(candidate.offer().usable() ? RETRY : SLOW_RETRY)));
  }

  private SavePlan plan(RuleCandidate candidate, Naming naming) {
    ReplicationRule rule = candidate.rule();
    SaveReview review =
        lifecycle.review(
            naming.name(),
            sources.withSecret(candidate.source(), rule, candidate.request(naming.target())),
            candidate.columnsOfOtherTables());
    SavePlan plan = review.valid();
    refuseExisting(candidate, plan, plan.live());
    if (plan.settings().keepsHistory() && !plan.settings().appends()) {
      DestinationClient client = clients.open(rule.destination());
      try {
        refuseExisting(
            candidate, plan, client.catalog().find(plan.settings().historyIn(client)).orElse(null));
      } catch (BigQueryFailureException failure) {
        throw TableValidator.refusal(rule.destination(), failure);
      }
    }
    return review.accepted();
  }

  private static void refuseExisting(
      RuleCandidate candidate, SavePlan plan, @Nullable LiveTable live) {
    // Rows that are being streamed in are not counted yet, and leave a table without that time.
    if (live != null
        && !(live.rows() == 0
            && live.modifiedAt() != null
            && candidate.wasCreating(plan.target().name()))) {
      throw RefusedException.conflict(
          live.definition().name()
              + " exists already in BigQuery, and a rule never writes to a table that it did not create. Add this table yourself to adopt that one or to give another name, or drop that one.");
    }
  }
}
