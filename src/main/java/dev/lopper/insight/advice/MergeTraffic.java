package dev.lopper.insight.advice;

import dev.lopper.insight.details.RecentMerge;
import dev.lopper.schema.Partition;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToDoubleFunction;

/** A table's recent merges, taken as a sample of its days. */
final class MergeTraffic {
  /** A merge as it would have been at some flush interval, and how often a day it would run. */
  record Batch(Set<Partition> touched, double keys, double lookupBytes, double perDay) {}

  private static final double DAY_MILLIS = (double) Duration.ofDays(1).toMillis();

  private final List<RecentMerge> merges;
  private final Duration flushInterval;
  private final Duration span;

  MergeTraffic(List<RecentMerge> merges, Duration flushInterval, Instant now) {
    this.merges = merges.stream().sorted(Comparator.comparing(RecentMerge::startedAt)).toList();
    this.flushInterval = flushInterval;
    Duration elapsed =
        merges.isEmpty()
            ? Duration.ZERO
            : Duration.between(this.merges.get(0).oldestChangeAt(), now);
    // Merges that were asked for in quick succession say nothing of the usual pace.
    this.span = longer(elapsed, flushInterval.multipliedBy(Math.max(1, merges.size())));
  }

  List<RecentMerge> merges() {
    return merges;
  }

  double perDay(ToDoubleFunction<RecentMerge> figure) {
    return merges.stream().mapToDouble(figure).sum() * DAY_MILLIS / (double) span.toMillis();
  }

  List<Batch> at(Duration interval) {
    List<List<RecentMerge>> groups = grouped(interval);
    double splits = Math.max(1, (double) flushInterval.toMillis() / (double) interval.toMillis());
    Duration sampled = longer(span, interval.multipliedBy(splits > 1 ? 1 : groups.size()));
    List<Batch> batches = new ArrayList<>();
    for (List<RecentMerge> group : groups) {
      Set<Partition> touched = new HashSet<>();
      group.forEach(merge -> touched.addAll(merge.touched()));
      double keys = group.stream().mapToDouble(merge -> merge.placement().keys()).sum();
      double missed = group.stream().mapToDouble(merge -> merge.placement().missed()).sum();
      double pieces = Math.min(splits, keys);
      // Joined merges share one search; split ones each repeat it, while they have a missed key.
      double lookups = group.stream().mapToDouble(RecentMerge::lookupBytes).max().orElse(0);
      batches.add(
          new Batch(
              touched,
              keys / pieces,
              lookups * Math.min(1, Math.max(1, missed) / pieces),
              pieces * DAY_MILLIS / (double) sampled.toMillis()));
    }
    return batches;
  }

  private List<List<RecentMerge>> grouped(Duration interval) {
    List<List<RecentMerge>> groups = new ArrayList<>();
    Instant closes = Instant.MIN;
    for (RecentMerge merge : merges) {
      if (interval.compareTo(flushInterval) <= 0 || !merge.startedAt().isBefore(closes)) {
        groups.add(new ArrayList<>());
        closes = merge.startedAt().plus(interval);
      }
      groups.get(groups.size() - 1).add(merge);
    }
    return groups;
  }

  private static Duration longer(Duration one, Duration other) {
    return one.compareTo(other) >= 0 ? one : other;
  }
}
