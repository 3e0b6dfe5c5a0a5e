package dev.lopper.lifecycle.rules;

import dev.lopper.schema.TableName;
import dev.lopper.source.Offer;
import dev.lopper.source.ReplicationRule;
import dev.lopper.source.RuleScans;
import dev.lopper.source.Source;
import dev.lopper.support.Texts;
import dev.lopper.table.Hashing;
import dev.lopper.table.SettingsBuilder;
import dev.lopper.table.TableRequest;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A table that a rule matches, and that is not replicated.
 *
 * @param all everything that the source offers
 */
record RuleCandidate(
    Source source,
    ReplicationRule rule,
    Offer offer,
    List<Offer> all,
    RuleScans.@Nullable Try last) {
  /** A fix at the source changes the fingerprint. Only trying again finds one in BigQuery. */
  boolean due(Instant now) {
    return last == null || !triedAsItIs() || !last.retryAt().isAfter(now);
  }

  boolean triedAsItIs() {
    return last != null && last.creating() == null && last.fingerprint().equals(fingerprint());
  }

  boolean skippedFor(String reason) {
    return last != null && last.reason().equals(reason);
  }

  /** Whether an earlier try found no such table, and was about to create it. */
  boolean wasCreating(TableName target) {
    return last != null && target.toString().equals(last.creating());
  }

  RuleScans.Try skipped(String reason, Instant retryAt) {
    return new RuleScans.Try(offer.name(), reason, fingerprint(), retryAt, null);
  }

  RuleScans.Try creating(TableName target, Instant now) {
    return new RuleScans.Try(
        offer.name(), "It is being added.", fingerprint(), now, target.toString());
  }

  private String fingerprint() {
    return source.version()
        + "/"
        + Integer.toHexString(
            Arrays.asList(offer.id(), offer.key(), offer.columns(), offer.findings())
                .toString()
                .hashCode());
  }

  /**
   * A rule may keep out a column that only some of its tables have, but not one that none has: that
   * is a typing error.
   */
  List<String> columnsOfOtherTables() {
    return all.stream()
        .filter(each -> rule.matches(each.name()))
        .flatMap(each -> each.columns().stream())
        .distinct()
        .toList();
  }

  private static boolean lists(@Nullable List<@Nullable String> names, String column) {
    return names != null && names.stream().map(Texts::orEmpty).anyMatch(column::equalsIgnoreCase);
  }

  private static boolean conceals(TableRequest settings, String column) {
    Hashing.Request hashing = settings.hashing();
    return lists(settings.excludedColumns(), column)
        || (settings.includedColumns() != null && !lists(settings.includedColumns(), column))
        || (hashing != null && lists(hashing.columns(), column));
  }

  /** The suggested partition column stands in for one that the rule does not name. */
  TableRequest request(String target) {
    TableRequest given = rule.settings();
    boolean database = source.settings().type().isDatabase();
    SettingsBuilder settings =
        (given == null ? SettingsBuilder.empty() : SettingsBuilder.from(given))
            .with("destination", rule.destination())
            .with("dataset", rule.dataset())
            .with("table", target)
            .with("source.name", source.name())
            .with(database ? "source.table" : "source.topic", offer.name());
    TableRequest.Predicate predicate = given == null ? null : given.mergePredicate();
    if (predicate != null && Texts.orNull(predicate.column()) != null) {
      return settings.toRequest();
    }
    String column = offer.suggestedPartitionColumn();
    if (column == null || (given != null && conceals(given.normalized(), column))) {
      return settings
          .with("mergePredicate", null)
          .with("partitionExpiry", null)
          .with("requirePartitionFilter", null)
          .toRequest();
    }
    return settings
        .with("mergePredicate.column", column)
        .with(
            "mergePredicate.enabled",
            predicate == null || !Objects.equals(predicate.enabled(), false))
        .toRequest();
  }
}
