package dev.lopper.insight.advice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.lopper.bigquery.PhysicalStorage;
import dev.lopper.bigquery.Pricing;
import dev.lopper.insight.advice.Advice.Code;
import dev.lopper.insight.details.MergeSettings;
import dev.lopper.insight.details.RecentMerge;
import dev.lopper.merge.prune.Placement;
import dev.lopper.schema.Column;
import dev.lopper.schema.Granularity;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import dev.lopper.schema.Type;
import dev.lopper.support.StoredJson;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Unless a test says otherwise: 1,000 days of 100 MiB, whose last two merge every five minutes. */
class AdviserTest {
  private static final long MIB = 1 << 20;
  private static final Instant NOW = Instant.parse("2026-05-20T23:30:00Z");
  private static final Duration INTERVAL = Duration.ofMinutes(5);

  private Granularity granularity = Granularity.DAILY;
  private long partitions = 1000;
  private long partitionBytes = 100 * MIB;
  private Duration expiry;
  private boolean enabled = true;
  private boolean stable;
  private String source = "null";
  private int merges = 288;
  private int touched = 2;
  private int found;
  private int newUpserts;
  private int moved;
  private int keys = 5000;
  private PhysicalStorage storage;
  private boolean viewPossible;
  private int partialRows;

  private Advice advice() {
    Partitioning partitioning =
        granularity == null ? null : Partitioning.byTime("at", Type.TIMESTAMP, granularity);
    List<Column> columns =
        List.of("at", "updated_at", "due_at", "created_at").stream()
            .map(name -> Column.of(name, Type.TIMESTAMP))
            .toList();
    TableDefinition definition =
        new TableDefinition(
            new TableName("p", "d", "t"), columns, partitioning, List.of(), expiry, false);
    LiveTable live =
        new LiveTable(
            definition,
            Instant.EPOCH,
            1_000_000_000,
            partitions * partitionBytes,
            partitions,
            null);
    TableSettings settings =
        StoredJson.read(
            """
            {"primaryKey": [], "columns": [], "excludedColumns": [], "clustering": [], "source": %s,
             "mergePredicate": {"enabled": %s, "stable": %s}, "flushInterval": "%s",
             "keyIndex": %s}
            """
                .formatted(source, enabled, stable, INTERVAL, found + newUpserts == 0),
            TableSettings.class);
    return Adviser.advise(
        new AdviceInput(
            new ReplicatedTable(1, "orders", 0, settings),
            MergeSettings.of(settings, false),
            live,
            null,
            IntStream.range(0, merges)
                .mapToObj(age -> merge(partitioning, MergeSettings.of(settings, false), age))
                .toList(),
            new TargetBytes(live.bytes(), live.bytes() / 10_000, 0),
            true,
            viewPossible,
            new Pricing(true, 6.25, 0),
            storage,
            NOW),
        false);
  }

  private RecentMerge merge(Partitioning partitioning, MergeSettings settings, int age) {
    int end = partitioning == null ? 0 : partitioning.partitionAt(NOW).ordinal() + 1;
    PartitionSet set =
        partitioning == null ? PartitionSet.NONE : PartitionSet.between(end - touched, end);
    int missed = found + newUpserts;
    Instant started = NOW.minus(INTERVAL.multipliedBy(age));
    long read = (enabled && partitioning != null ? touched : partitions) * partitionBytes;
    return new RecentMerge(
        started.minus(INTERVAL),
        started,
        settings,
        new RecentMerge.Bill(
            read, Pricing.billed((double) read, 2) + (missed == 0 ? 0 : 40 * MIB), 0),
        keys,
        newUpserts,
        keys - newUpserts,
        new Placement(
            keys,
            found,
            newUpserts,
            partialRows,
            1,
            partitioning,
            set,
            missed,
            List.of(),
            newUpserts,
            moved,
            set,
            0,
            List.of(),
            null));
  }

  private List<Code> codes() {
    return advice().items().stream().map(Advice.Tip::code).toList();
  }

  private Advice.Tip tip(Code code) {
    return advice().items().stream().filter(tip -> tip.code() == code).findFirst().orElseThrow();
  }

  private Advice.Option option(Granularity unit) {
    return advice().options().stream()
        .filter(o -> o.granularity() == unit)
        .findFirst()
        .orElseThrow();
  }

  private Advice.DailyCost cost(Granularity unit, Duration interval) {
    return option(unit).costs().stream()
        .filter(cost -> cost.flushInterval().equals(interval))
        .findFirst()
        .orElseThrow();
  }

  @Test
  void aWellConfiguredTableGetsNoAdvice() {
    assertThat(codes()).isEmpty();
  }

  @Test
  void theCostOfADayFollowsTheNumberOfMerges() {
    keys = 100;
    assertThat(cost(Granularity.DAILY, INTERVAL).current()).isTrue();
    assertThat(cost(Granularity.DAILY, INTERVAL).mostBytes()).isEqualTo(288 * 200 * MIB);
    assertThat(cost(Granularity.DAILY, Duration.ofMinutes(1)).mostBytes())
        .isEqualTo(1440 * 200 * MIB);
    assertThat(cost(Granularity.DAILY, Duration.ofHours(1)).mostBytes()).isEqualTo(24 * 200 * MIB);
    assertThat(cost(Granularity.DAILY, Duration.ofDays(1)).mostDollars())
        .isCloseTo(200 * 6.25 / MIB, withinPercentage(0.01));
  }

  @Test
  void coarserPartitionsAreReadWholeAndFinerOnesGiveARange() {
    assertThat(cost(Granularity.MONTHLY, INTERVAL).leastBytes()).isEqualTo(288 * 20 * 100 * MIB);
    assertThat(cost(Granularity.HOURLY, INTERVAL).leastBytes()).isEqualTo(288 * 20 * MIB);
    assertThat(cost(Granularity.HOURLY, INTERVAL).mostBytes()).isEqualTo(288 * 200 * MIB);
    assertThat(option(Granularity.HOURLY).partitions()).isEqualTo(24_000);
    assertThat(option(Granularity.HOURLY).overLimit()).isTrue();
    assertThat(option(Granularity.HOURLY).link()).isNull();
  }

  @Test
  void aMonthlyTableIsAdvisedToPartitionDaily() {
    granularity = Granularity.MONTHLY;
    partitions = 12;
    partitionBytes = 3000 * MIB;

    assertThat(tip(Code.FINER_PARTITIONS).link())
        .isEqualTo("/tables/orders/repartition?column=at&granularity=DAILY");
  }

  @Test
  void anHourlyTableIsWarnedOfTheLimitUnlessItsPartitionsExpire() {
    granularity = Granularity.HOURLY;
    partitions = 9040;

    assertThat(advice().limits()).isEqualTo(new Advice.Limits(9040, 960, 40L, 2, 3));
    assertThat(tip(Code.PARTITION_LIMIT).link()).endsWith("granularity=DAILY");

    expiry = Duration.ofDays(400);
    assertThat(codes()).isEmpty();
  }

  @Test
  void aMergeNearTheLimitOfAJobIsPointedOut() {
    partitions = 5000;
    touched = 3500;
    merges = 2;

    assertThat(codes()).containsExactly(Code.JOB_LIMIT);
  }

  @Test
  void manyTinyPartitionsAreCoarsenedOnlyIfThatCostsNoMore() {
    partitionBytes = 200_000;
    assertThat(codes()).isEmpty();
    partitions = 5000;

    assertThat(codes()).containsExactly(Code.SMALL_PARTITIONS);
    assertThat(tip(Code.SMALL_PARTITIONS).link()).endsWith("granularity=MONTHLY");
    touched = 90;
    assertThat(codes()).isEmpty();
  }

  @Test
  void thePredicateIsAdvisedOnlyWhereItSavesBytes() {
    enabled = false;
    assertThat(tip(Code.PREDICATE_OFF).title()).contains("27.4 TiB");
    assertThat(advice().now().mostBytes()).isEqualTo(288 * 1000 * 100 * MIB);
    assertThat(cost(Granularity.DAILY, INTERVAL).current()).isFalse();
    assertThat(tip(Code.PREDICATE_OFF).link())
        .as("The tab with the switch")
        .isEqualTo("/tables/orders");

    partitions = 2;
    partitionBytes = 10 * MIB;
    assertThat(codes()).containsExactly(Code.TABLE_TOO_SMALL);
  }

  @Test
  void aLargeTableWithoutPartitionsIsOfferedItsCreationTime() {
    granularity = null;

    assertThat(tip(Code.NOT_PARTITIONED).link()).endsWith("column=created_at&granularity=DAILY");
    assertThat(cost(null, INTERVAL).mostBytes()).isEqualTo(288 * 1000 * 100 * MIB);
  }

  @Test
  void aRemedyIsOfferedOnlyIfItEndsTheLookups() {
    source = "{\"name\": \"shop\", \"table\": \"public.orders\"}";
    newUpserts = 30;
    found = 10;
    assertThat(codes()).containsExactly(Code.KEY_INDEX);
    found = 0;
    assertThat(tip(Code.STABLE).saving().leastBytes()).isEqualTo(288 * 40 * MIB);
    found = 10;
    newUpserts = 0;
    assertThat(tip(Code.REPLICA_IDENTITY).title()).contains("11.3 GiB");
    assertThat(tip(Code.REPLICA_IDENTITY).message()).contains("REPLICA IDENTITY FULL");
  }

  @Test
  void aColumnThatMovesIsNeverCalledStable() {
    newUpserts = 30;
    moved = 1;
    assertThat(codes()).containsExactly(Code.KEY_INDEX);
  }

  @Test
  void anotherColumnIsOfferedOnlyIfItSavesWhereverChangesFall() {
    moved = 500;
    assertThat(codes()).isEmpty();
    keys = 4;
    moved = 4;
    touched = 5;
    assertThat(tip(Code.MOVING_COLUMN).link()).contains("column=created_at");
  }

  @Test
  void aLiveViewSavesMergesUntilQueriesUseThatUp() {
    viewPossible = true;
    keys = 100;
    assertThat(tip(Code.LIVE_VIEW).saving().leastBytes()).isEqualTo(284 * 200 * MIB);
    assertThat(advice().liveView().leastBreakEvenQueries()).isEqualTo(284 * 20);
    partialRows = 1;
    assertThat(tip(Code.LIVE_VIEW).saving().leastBytes()).isEqualTo((284 * 200 - 288 * 20) * MIB);
    partitionBytes = MIB;
    assertThat(codes()).as("Its reads may cost as much as the merges did").isEmpty();
  }

  @Test
  void aLargeBacklogIsMergedBeforeTheIntervalEnds() {
    viewPossible = true;
    keys = 50_000;
    assertThat(tip(Code.LIVE_VIEW).saving().leastBytes())
        .isCloseTo((288 - 72) * 200 * MIB, withinPercentage(1));
    assertThat(advice().liveView().extraBytesPerQuery()).isEqualTo(11 * MIB);
  }

  @Test
  void rewrittenBytesAreBilledUntilTheyArePurged() {
    double scans = advice().now().mostDollars();
    storage = new PhysicalStorage(14, 0.5);
    double kept = 288 * 200 / 1024.0 * 0.5 * 14 * 0.04 / 30;
    assertThat(advice().now().mostDollars()).isCloseTo(scans + kept, withinPercentage(0.01));
    assertThat(tip(Code.LONGER_INTERVAL).saving().leastDollars())
        .isCloseTo((scans + kept) * 2 / 3, withinPercentage(0.01));
  }
}
