package dev.lopper.insight.advice;

import dev.lopper.bigquery.Pricing;
import dev.lopper.schema.Granularity;
import dev.lopper.schema.Partitioning;
import dev.lopper.support.Formats;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Advice that follows from the size of a table and of its partitions. */
record SizeTips(AdviceInput input, List<Advice.Option> options) {
  private static final int MANY_PARTITIONS = 24;

  List<Advice.Tip> tips() {
    Partitioning partitioning = input.partitioning();
    if (partitioning == null) {
      return List.of(input.live().bytes() <= Pricing.MINIMUM_PER_MERGE ? tooSmall() : partition());
    }
    boolean small = input.live().bytes() <= Pricing.MINIMUM_PER_MERGE;
    return Stream.of(small ? Optional.of(tooSmall()) : predicateOff(), finer(), smallPartitions())
        .flatMap(Optional::stream)
        .toList();
  }

  private Advice.Tip tooSmall() {
    return new Advice.Tip(
        Advice.Code.TABLE_TOO_SMALL,
        "Too small for a predicate to pay",
        "The table holds %s, and BigQuery bills any MERGE 20 MiB. Until it outgrows that, a predicate saves nothing, and each look-up after a missed guess adds 20 MiB. Only a longer flush interval lowers its cost."
            .formatted(input.formats().bytes(input.live().bytes())),
        null,
        null);
  }

  private Advice.Tip partition() {
    Optional<String> column = PlacementTips.likelyStableColumn(input);
    return new Advice.Tip(
        Advice.Code.NOT_PARTITIONED,
        "Without partitions, every merge reads the whole table",
        "That is up to %s a merge. Partition it on a time that a row keeps for life, such as when it was created, and merges read only the partitions that change."
            .formatted(input.formats().bytes(input.live().bytes())),
        column
            .map(name -> input.repartitionLink(name, Granularity.DAILY))
            .orElse(input.link("/repartition")),
        column.map(name -> "Partition on " + name).orElse("Partition the table"));
  }

  private Optional<Advice.Tip> predicateOff() {
    if (input.table().settings().mergePredicate().enabled()) {
      return Optional.empty();
    }
    String message =
        "Each merge reads at least %s, however little it changes."
            .formatted(input.formats().bytes(input.fullScan()));
    Optional<Advice.DailyCost> pruned = costNow(current());
    if (pruned.isPresent()) {
      double outside = 1 - billedFraction(pruned.get());
      double saved = pruned.get().mergesPerDay() * (double) input.fullScan() * outside;
      message +=
          " Reading only the partitions that recent merges touched would save about %s, less any look-ups."
              .formatted(input.perDayText(saved));
    }
    return Optional.of(
        new Advice.Tip(
            Advice.Code.PREDICATE_OFF,
            "The merge predicate is off",
            message,
            input.link(""),
            "Turn it on"));
  }

  /** The part of the table that a pruned merge would be billed for. */
  private double billedFraction(Advice.DailyCost pruned) {
    double perMerge = (double) pruned.mostBytes() / pruned.mergesPerDay();
    return Math.min(1, perMerge / (double) input.live().bytes());
  }

  /** The coarsest finer granularity that could halve the cost. */
  private Optional<Advice.Tip> finer() {
    Optional<Advice.DailyCost> now = costNow(current());
    Optional<Advice.Tip> tip = Optional.empty();
    for (Advice.Option option : options.subList(0, options.indexOf(current()))) {
      Optional<Advice.DailyCost> then = costNow(option);
      Granularity unit = option.granularity();
      if (now.isEmpty() || then.isEmpty() || unit == null || option.overLimit()) {
        continue;
      }
      long cost = now.get().mostBytes();
      if (2 * then.get().leastBytes() <= cost) {
        String message =
            "Pruned merges bill about %s. With %s partitions that would be %s if changes bunch together in time, and %s if they spread evenly. The table would have up to %s of the 10,000 partitions allowed."
                .formatted(
                    input.perDayText((double) cost),
                    unit.word(),
                    input.perDayText((double) then.get().leastBytes()),
                    input.perDayText((double) then.get().mostBytes()),
                    input.formats().count(option.partitions()));
        tip =
            Optional.of(
                new Advice.Tip(
                    Advice.Code.FINER_PARTITIONS,
                    "Finer partitions may cost much less",
                    message,
                    option.link(),
                    "Repartition " + unit.word()));
      }
    }
    return tip;
  }

  /** The coarsest granularity whose partitions would still fit into the minimum bill. */
  private Optional<Advice.Tip> smallPartitions() {
    Advice.Option current = current();
    if (current.partitions() < MANY_PARTITIONS || current.typicalPartitionBytes() > Pricing.MIB) {
      return Optional.empty();
    }
    Optional<Advice.Option> coarser =
        options.subList(options.indexOf(current) + 1, options.size()).stream()
            .filter(option -> option.typicalPartitionBytes() <= Pricing.MINIMUM_PER_TABLE)
            .reduce((finer, next) -> next);
    Optional<String> unit = coarser.map(Advice.Option::granularity).map(Granularity::word);
    Formats formats = input.formats();
    String message =
        "A typical one of its %s holds %s, while any MERGE is billed 20 MiB. Pruning still pays, but cutting that finely adds little, and uses up the limits."
                .formatted(
                    formats.count(current.partitions(), "partition"),
                    formats.bytes(current.typicalPartitionBytes()))
            + unit.map(word -> " Two " + word + " partitions would still fit into that minimum.")
                .orElse("");
    return Optional.of(
        new Advice.Tip(
            Advice.Code.SMALL_PARTITIONS,
            "Its partitions are finer than they need be",
            message,
            coarser.map(Advice.Option::link).orElse(null),
            unit.map(word -> "Repartition " + word).orElse(null)));
  }

  private Advice.Option current() {
    return options.stream().filter(Advice.Option::current).findFirst().orElseThrow();
  }

  private Optional<Advice.DailyCost> costNow(Advice.Option option) {
    return option.costs().stream()
        .filter(cost -> cost.flushInterval().equals(input.table().settings().flushInterval()))
        .findFirst();
  }
}
