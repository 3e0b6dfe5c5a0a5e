package dev.lopper.merge.prune;

import dev.lopper.change.Key;
import dev.lopper.schema.Partition;
import dev.lopper.schema.Partitioning;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a merge that went just as the key index foretold has changed of its entries.
 *
 * @param uncertain the partitions between which a row may have moved unseen
 */
public record IndexUpdate(List<Move> moves, Set<Partition> uncertain) {
  private static final Duration CLOCK_SKEW = Duration.ofMinutes(1);

  /** {@code from} is null for a new row, and {@code to} for one that is deleted or has expired. */
  public record Move(Key key, @Nullable Partition from, @Nullable Partition to) {}

  static IndexUpdate of(FlushPlan plan, List<KeyPlacement> merged) {
    boolean revivalsMove =
        plan.holdsSoftDeletes() && !Objects.requireNonNull(plan.pruning()).byIngestionTime();
    List<Move> moves = new ArrayList<>();
    Set<Partition> uncertain = new HashSet<>();
    for (KeyPlacement placement : merged) {
      Partition from = placement.origin();
      Partition sent = placement.destination();
      boolean gone =
          placement.removes() || (sent != null && plan.target().expired(sent, plan.madeAt()));
      Partition to = gone ? null : sent != null ? sent : from;
      if (!Objects.equals(from, to)) {
        moves.add(new Move(placement.change().key(), from, to));
      }
      // Without its partition column, a row goes to __NULL__ if it had been deleted softly.
      if (revivalsMove && placement.writes() && sent == null && from != null) {
        uncertain.addAll(List.of(from, Partition.NULL));
      }
    }
    return new IndexUpdate(moves, uncertain);
  }

  /** On ingestion time, the partition of a new row is known only if the flush lay within one. */
  public boolean holdsFor(FlushPlan plan, Instant lastJobEnded) {
    Partitioning by = Objects.requireNonNull(plan.pruning());
    Partition planned = by.byIngestionTime() ? by.partitionAt(plan.madeAt()) : null;
    return planned == null
        || moves.stream().allMatch(move -> move.to() == null)
        || Stream.of(plan.madeAt().minus(CLOCK_SKEW), lastJobEnded)
            .map(by::partitionAt)
            .allMatch(planned::equals);
  }
}
