package dev.lopper.source.kafka;

import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.Uuid;

/**
 * A topic as its brokers described it.
 *
 * @param seenAt a time, in milliseconds, just before they were asked
 */
record Topic(String name, String id, Map<Integer, Span> partitions, long seenAt) {
  /** The offsets that a partition holds: from the first, up to but without the end. */
  record Span(long first, long end) {}

  /** What the consumer has said of a topic since it was last described. */
  enum FetchError {
    NONE,
    OUT_OF_RANGE,
    /**
     * A new leader or a restored log lacks messages that were read, and has others in their place.
     */
    DIVERGED
  }

  /** Says what is gone, if a reader at these offsets cannot go on without a gap. */
  Optional<String> gap(Map<Integer, PartitionState> states, FetchError fetchError) {
    if (fetchError == FetchError.DIVERGED) {
      return Optional.of(
          "A new leader or a restore of '" + name + "' has replaced messages that were read.");
    }
    for (Map.Entry<Integer, PartitionState> entry : states.entrySet()) {
      Span span = partitions.get(entry.getKey());
      long offset = entry.getValue().offset();
      if (span == null || !mayBe(id, entry.getValue().topicId())) {
        return Optional.of("The topic '" + name + "' was deleted and created again.");
      }
      // An end can seem to fall for a moment when a partition gets a new leader.
      if (offset < span.first() || (fetchError == FetchError.OUT_OF_RANGE && offset > span.end())) {
        return Optional.of(
            "Partition %d of '%s' was read up to offset %d, but now holds %d to %d: messages are lost."
                .formatted(entry.getKey(), name, offset, span.first(), span.end()));
      }
    }
    return Optional.empty();
  }

  /** Brokers before Kafka 2.8 give a topic no ID, so it gets its first when they are upgraded. */
  static boolean mayBe(String id, String knownId) {
    return knownId.equals(id) || knownId.equals(Uuid.ZERO_UUID.toString());
  }

  long first(int partition) {
    Span span = partitions.get(partition);
    return span == null ? 0 : span.first();
  }

  long end(int partition) {
    Span span = partitions.get(partition);
    return span == null ? 0 : span.end();
  }
}
