package dev.lopper.insight.advice;

import dev.lopper.insight.details.RecentMerge;
import dev.lopper.schema.Partition;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** A table's recent merges, taken as a sample of its days. There is at least one. */
final class MergeTraffic {
  /**
   * Some merges as they would have run at another interval.
   *
   * @param touches how many of them touched each partition
   * @param pieces into how many they would be split
   * @param perDay how often a day one such piece would run
   * @param stretch how many times longer the interval is than the history, if it is longer
   */
  record Batch(
      List<RecentMerge> merges,
      Map<Partition, Long> touches,
      double pieces,
      double perDay,
      double stretch) {
    Batch(List<RecentMerge> merges, double pieces, double perDay, double stretch) {
      this(
          merges,
          merges.stream()
              .flatMap(merge -> merge.touched().stream())
              .collect(Collectors.groupingBy(partition -> partition, Collectors.counting())),
          pieces,
          perDay,
          stretch);
    }

    /** Those of one piece. A key that changed several times may be in several. */
    double keys() {
      return Math.min(
          sum(merge -> merge.placement().keys()),
          Math.max(1, sum(merge -> (double) merge.changes()) / pieces));
    }

    double sum(ToDoubleFunction<RecentMerge> figure) {
      return merges.stream().mapToDouble(figure).sum();
    }
  }

  private static final double DAY_MILLIS = (double) Duration.ofDays(1).toMillis();
  private static final Duration LONG_ENOUGH = Duration.ofHours(1);

  /** So many merges show a pace, however quickly they came. */
  private static final int MANY_MERGES = 50;

  /** So many changes are merged at once, whatever the interval. */
  private static final long LARGE_BACKLOG = 200_000;

  private final List<RecentMerge> merges;
  private final Duration ownInterval;
  private final Duration span;

  /**
   * Merges that were asked for in quick succession say nothing of the pace: each counts as one
   * interval.
   */
  private final boolean hurried;

  MergeTraffic(List<RecentMerge> merges, Instant now) {
    this.merges = merges.stream().sorted(Comparator.comparing(RecentMerge::startedAt)).toList();
    RecentMerge last = this.merges.get(merges.size() - 1);
    this.ownInterval = last.settings().mergeInterval();
    // The changes of the last interval have not been billed yet.
    Instant first = this.merges.get(0).oldestChangeAt();
    Duration elapsed =
        longer(
            Duration.between(first, last.startedAt()),
            Duration.between(first, now).minus(ownInterval));
    Duration usual = ownInterval.multipliedBy(merges.size());
    this.hurried =
        elapsed.compareTo(usual) < 0
            && elapsed.compareTo(longer(LONG_ENOUGH, last.settings().flushInterval())) < 0
            && merges.size() < MANY_MERGES;
    this.span = hurried ? usual : elapsed;
  }

  double perDay(ToDoubleFunction<RecentMerge> figure) {
    return merges.stream().mapToDouble(figure).sum() * timesADay(span);
  }

  List<Batch> at(Duration interval) {
    return interval.compareTo(ownInterval) > 0
        ? joined(interval)
        : split(ratio(ownInterval, interval));
  }

  private List<Batch> split(double splits) {
    return merges.stream()
        .map(
            merge -> {
              double pieces = Math.min(splits, (double) Math.max(1, merge.changes()));
              return new Batch(List.of(merge), pieces, pieces * timesADay(span), 1);
            })
        .toList();
  }

  /** A batch is merged one interval after its oldest change. */
  private List<Batch> joined(Duration interval) {
    List<List<RecentMerge>> groups = new ArrayList<>();
    Duration opened = Duration.ZERO;
    long changes = 0;
    for (int i = 0; i < merges.size(); i++) {
      Duration at =
          hurried
              ? ownInterval.multipliedBy(i)
              : Duration.between(merges.get(0).oldestChangeAt(), merges.get(i).oldestChangeAt());
      if (groups.isEmpty()
          || changes >= LARGE_BACKLOG
          || at.compareTo(opened.plus(interval)) >= 0) {
        groups.add(new ArrayList<>());
        opened = at;
        changes = 0;
      }
      groups.get(groups.size() - 1).add(merges.get(i));
      changes += merges.get(i).changes();
    }
    boolean lastUnfinished = groups.size() > 1 && opened.plus(interval).compareTo(span) > 0;
    // A history that is shorter than the interval may still show that a backlog would end it early.
    double filling = (double) LARGE_BACKLOG / (double) Math.max(1, changes);
    double stretch = groups.size() > 1 ? 1 : Math.max(1, Math.min(filling, ratio(interval, span)));
    double perDay = timesADay(lastUnfinished ? opened : span) / stretch;

    return groups.stream()
        .limit(groups.size() - (lastUnfinished ? 1 : 0))
        .map(group -> new Batch(group, 1, perDay, stretch))
        .toList();
  }

  private static double timesADay(Duration period) {
    return DAY_MILLIS / (double) period.toMillis();
  }

  private static double ratio(Duration one, Duration other) {
    return (double) one.toMillis() / (double) other.toMillis();
  }

  private static Duration longer(Duration one, Duration other) {
    return one.compareTo(other) >= 0 ? one : other;
  }
}
