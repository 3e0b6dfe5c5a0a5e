package dev.lopper.source.kafka;

import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Where a topic's partitions ended at one moment. Those that never had a message are left out. */
record TopicEnds(String topicId, Map<Integer, Long> offsets) {
  /** Debezium creates a topic with its first message, so a missing one is an empty one. */
  static TopicEnds of(@Nullable Topic topic) {
    if (topic == null) {
      return new TopicEnds("", Map.of());
    }
    Map<Integer, Long> ends = new TreeMap<>();
    topic.partitions().forEach((number, span) -> ends.put(number, span.end()));
    ends.values().removeIf(end -> end == 0);
    return new TopicEnds(topic.id(), ends);
  }

  boolean reachedBy(Map<Integer, PartitionState> saved) {
    return offsets.entrySet().stream()
        .allMatch(
            end -> {
              PartitionState state = saved.get(end.getKey());
              return state != null
                  && Topic.mayBe(topicId, state.topicId())
                  && state.offset() >= end.getValue();
            });
  }
}
