package dev.lopper.insight.advice;

import dev.lopper.insight.details.RecentMerge;
import dev.lopper.merge.prune.Placement;
import dev.lopper.schema.Column;
import dev.lopper.schema.Granularity;
import dev.lopper.schema.Partitioning;
import dev.lopper.support.Formats;
import dev.lopper.table.SourceRef;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Advice that follows from where recent merges found their rows. */
record PlacementTips(AdviceInput input, Partitioning partitioning) {
  private static final double FREQUENT_MOVES_FRACTION = 0.05;
  private static final Pattern CREATION_NAMES = Pattern.compile("creat|insert|plac|start|open");
  private static final Pattern UPDATE_NAMES =
      Pattern.compile("updat|modif|chang|last|delet|seen|sync");

  /** Another time column, which by its name is the likeliest to keep its value. */
  static Optional<String> likelyStableColumn(AdviceInput input) {
    Partitioning present = input.partitioning();
    return input.live().definition().columns().stream()
        .filter(column -> column.type().partitionsByTime() && !column.repeated() && !column.own())
        .filter(column -> present == null || !column.named(present.column()))
        .map(Column::name)
        .filter(name -> !UPDATE_NAMES.matcher(Column.fold(name)).find())
        .min(Comparator.comparing(name -> !CREATION_NAMES.matcher(Column.fold(name)).find()));
  }

  List<Advice.Tip> tips() {
    // No change can name a row's ingestion time, whatever its source sends.
    return partitioning.byIngestionTime()
        ? List.of()
        : Stream.of(movingColumn(), declareStable(), replicaIdentity())
            .flatMap(Optional::stream)
            .toList();
  }

  private Optional<Advice.Tip> movingColumn() {
    long moved = sum(Placement::moved);
    long keys = sum(Placement::keys);
    long merges = input.merges().stream().filter(m -> m.placement().moved() > 0).count();
    if (merges < 2 || (double) moved < FREQUENT_MOVES_FRACTION * (double) keys) {
      return Optional.empty();
    }
    Formats formats = input.formats();
    Optional<String> other = likelyStableColumn(input);
    Granularity present = partitioning.granularity();
    Granularity unit =
        present == null || present == Granularity.HOURLY ? Granularity.DAILY : present;
    return Optional.of(
        new Advice.Tip(
            Advice.Code.MOVING_COLUMN,
            partitioning.column() + " keeps moving",
            "In recent merges %s of %s changed partition. Each such row makes a merge read its old partition too. Partition on a column that a row keeps for life."
                .formatted(formats.count(moved), formats.count(keys, "row")),
            other.map(name -> input.repartitionLink(name, unit)).orElse(null),
            other.map(name -> "Repartition on " + name).orElse(null)));
  }

  private Optional<Advice.Tip> declareStable() {
    double saved = lookupsFor(each -> Math.min(each.nowhere(), each.uncertainUpserts()));
    if (saved == 0
        || sum(Placement::moved) > 0
        || input.table().settings().mergePredicate().stable()) {
      return Optional.empty();
    }
    return Optional.of(
        new Advice.Tip(
            Advice.Code.STABLE,
            "Declaring the column stable would save about " + input.perDayText(saved),
            "That is the share of look-ups spent on making sure that upserted keys were new. No recent merge saw %s change. Declare it stable only if a key never gets another value, even when it is deleted and used again: otherwise rows are doubled."
                .formatted(partitioning.column()),
            input.link("/settings"),
            "Open the settings"));
  }

  private Optional<Advice.Tip> replicaIdentity() {
    double saved = lookupsFor(each -> each.missed() - each.nowhere());
    if (saved == 0) {
      return Optional.empty();
    }
    SourceRef source = input.table().settings().source();
    String column = partitioning.column();
    String fix =
        source == null
            ? "Send its old value in each update's and delete's \"before\"."
            : "In PostgreSQL, give the table REPLICA IDENTITY FULL, or an identity index that includes "
                + column
                + ". That writes more to its log.";
    return Optional.of(
        new Advice.Tip(
            Advice.Code.REPLICA_IDENTITY,
            "%s would save about %s"
                .formatted(
                    source == null ? "Fuller before-images" : "A fuller replica identity",
                    input.perDayText(saved)),
            "That is the share of look-ups spent on finding %s whose change did not say what %s had been. %s"
                .formatted(
                    input.formats().count(sum(each -> each.missed() - each.nowhere()), "row"),
                    column,
                    fix),
            null,
            null));
  }

  /** The bytes a day that look-ups bill, shared out evenly over the keys that each merge missed. */
  private double lookupsFor(ToIntFunction<Placement> keys) {
    return input
        .traffic()
        .perDay(
            merge ->
                (double) merge.lookupBytes()
                    * keys.applyAsInt(merge.placement())
                    / Math.max(1, merge.placement().missed()));
  }

  private long sum(ToIntFunction<Placement> count) {
    return input.merges().stream().map(RecentMerge::placement).mapToLong(count::applyAsInt).sum();
  }
}
