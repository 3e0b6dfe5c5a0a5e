package dev.lopper.merge.prune;

import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/** A random table and a random history of changes to it. {@link Story} makes it concrete. */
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

  static Arbitrary<Scenario> of(Arbitrary<Layout> layouts) {
    Arbitrary<Integer> key = Arbitraries.integers().between(0, KEYS - 1);
    Arbitrary<Integer> place = Arbitraries.of(-2, -2, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7);
    Arbitrary<Step> step =
        Combinators.combine(
                Arbitraries.of(
                    Kind.INSERT,
                    Kind.INSERT,
                    Kind.UPDATE,
                    Kind.UPDATE,
                    Kind.UPSERT,
                    Kind.DELETE,
                    Kind.CHANGE_KEY),
                key,
                key,
                place,
                Arbitraries.integers().between(-2, 4),
                Arbitraries.of(Before.class),
                place,
                Arbitraries.of(
                    Then.GO_ON,
                    Then.GO_ON,
                    Then.GO_ON,
                    Then.GO_ON,
                    Then.GO_ON,
                    Then.GO_ON,
                    Then.REDELIVER,
                    Then.FLUSH))
            .as(Step::new);
    return Combinators.combine(
            layouts,
            Arbitraries.of(Promises.class),
            Arbitraries.of(false, false, true),
            Arbitraries.of(false, true),
            step.list().ofMinSize(25).ofMaxSize(45))
        .as(Scenario::new);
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
