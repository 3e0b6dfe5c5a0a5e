package dev.lopper.insight.details;

import dev.lopper.merge.prune.Placement;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A flush that was done, with what details and advice need of it.
 *
 * @param oldestChangeAt when the first of its changes was accepted
 * @param lookupBytes what its look-ups billed
 */
public record RecentMerge(
    Instant oldestChangeAt, Instant startedAt, long lookupBytes, Placement placement) {

  public List<Partition> touched() {
    PartitionSet set = placement.touched();
    return Stream.concat(
            Stream.of(Partition.NULL, Partition.UNPARTITIONED).filter(set::contains),
            set.runs().stream()
                .flatMap(run -> IntStream.range(run.from(), run.to()).mapToObj(Partition::new)))
        .toList();
  }
}
