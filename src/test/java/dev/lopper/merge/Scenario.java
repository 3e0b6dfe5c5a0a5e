package dev.lopper.merge;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * A random table and a random history of changes to it. {@link ScenarioModel} makes it concrete.
 */
record Scenario(
    Layout layout, Promises promises, boolean soft, boolean filterRequired, List<Step> steps) {
  private static final int KEYS = 7;

  private static final List<String> MOMENTS =
      List.of(
          "1970-01-01 00:00:00",
          "2024-02-29 23:59:59.999999",
          "2024-03-01 00:00:00",
          "2025-12-31 23:00:00",
          "2026-01-01 00:00:00",
          "2026-01-01 01:00:00",
          "1959-12-31 23:59:59",
          "2160-01-01 00:00:00");
  private static final List<String> DAYS =
      List.of(
          "1970-01-01",
          "2024-02-29",
          "2024-03-01",
          "2025-12-31",
          "2026-01-01",
          "1960-01-01",
          "0001-01-01",
          "9999-12-31");
  private static final List<String> NUMBERS =
      List.of("0", "-50", "-41", "-40", "94", "90", "-51", "95");

  /** Every kind of partitioning, with values at the edges of partitions and outside them all. */
  enum Layout {
    TIMESTAMP_HOURLY,
    TIMESTAMP_DAILY,
    TIMESTAMP_MONTHLY,
    TIMESTAMP_YEARLY,
    DATETIME_HOURLY,
    DATETIME_DAILY,
    DATETIME_MONTHLY,
    DATETIME_YEARLY,
    DATE_DAILY,
    DATE_MONTHLY,
    DATE_YEARLY,
    INT64_RANGE,
    INGESTION_DAILY;

    String type() {
      return this == INGESTION_DAILY ? "TIMESTAMP" : name().substring(0, name().indexOf('_'));
    }

    String predicate() {
      String unit = "'granularity': '" + name().substring(name().indexOf('_') + 1) + "'";
      return switch (this) {
        case INT64_RANGE -> "'column': 'p', 'range': {'start': -50, 'end': 95, 'interval': 10}";
        case INGESTION_DAILY -> "'column': '_PARTITIONTIME', " + unit;
        default -> "'column': 'p', " + unit;
      };
    }

    List<String> places() {
      return this == INT64_RANGE ? NUMBERS : type().equals("DATE") ? DAYS : MOMENTS;
    }
  }

  enum Promises {
    NONE,
    INSERTS_ARE_NEW,
    STABLE_COLUMN,
    COLUMN_IN_KEY
  }

  enum Kind {
    INSERT,
    UPDATE,
    UPSERT,
    DELETE,
    CHANGE_KEY
  }

  enum Before {
    KEY_ONLY,
    TRUE,
    UNTRUE
  }

  /** What follows a change: nothing, the same request again, or a flush. */
  enum Then {
    GO_ON,
    REDELIVER,
    FLUSH
  }

  /**
   * A {@code place} indexes the layout's values; -1 is NULL and -2 is not sent. So for {@code a}.
   */
  record Step(
      Kind kind,
      int key,
      int otherKey,
      int place,
      int a,
      Before before,
      int untruePlace,
      Then then) {}

  static Scenario random(Random random) {
    return random(random, pick(random, Layout.values()));
  }

  static Scenario random(Random random, Layout layout) {
    List<Step> steps = Stream.generate(() -> step(random)).limit(25 + random.nextInt(21)).toList();
    return new Scenario(
        layout,
        pick(random, Promises.values()),
        random.nextInt(3) == 0,
        random.nextBoolean(),
        steps);
  }

  private static Step step(Random random) {
    Kind kind =
        pick(
            random,
            Kind.INSERT,
            Kind.INSERT,
            Kind.UPDATE,
            Kind.UPDATE,
            Kind.UPSERT,
            Kind.DELETE,
            Kind.CHANGE_KEY);
    Then then = random.nextInt(4) > 0 ? Then.GO_ON : pick(random, Then.REDELIVER, Then.FLUSH);
    return new Step(
        kind,
        random.nextInt(KEYS),
        random.nextInt(KEYS),
        place(random),
        random.nextInt(7) - 2,
        pick(random, Before.values()),
        place(random),
        then);
  }

  private static int place(Random random) {
    return Math.max(-2, random.nextInt(12) - 4);
  }

  @SafeVarargs
  private static <T> T pick(Random random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  boolean columnInKey() {
    return promises == Promises.COLUMN_IN_KEY;
  }

  String settings() {
    return """
        'primaryKey': %s, 'deletes': '%s', 'trustInserts': %s, 'requirePartitionFilter': %s, 'clustering': %s,
        'mergePredicate': {'enabled': true, 'stable': %s, %s}
        """
        .formatted(
            columnInKey() ? "['id', 'p']" : "['id']",
            soft ? "SOFT" : "HARD",
            trustsInserts(),
            filterRequired,
            filterRequired ? "['id']" : "[]",
            promises == Promises.STABLE_COLUMN,
            layout.predicate());
  }

  boolean trustsInserts() {
    return promises != Promises.NONE && !soft;
  }
}
