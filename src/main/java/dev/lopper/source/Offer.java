package dev.lopper.source;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table or a topic that a source has.
 *
 * @param name as a table's {@code source.table} or {@code source.topic} takes it
 * @param key empty if the source knows of none
 * @param findings what prevents replicating it, or is worth knowing first
 */
public record Offer(
    String name,
    @Nullable Long estimatedRows,
    List<String> key,
    @Nullable String suggestedPartitionColumn,
    List<Finding> findings) {

  public static Offer named(String name) {
    return new Offer(name, null, List.of(), null, List.of());
  }

  public boolean usable() {
    return findings.stream().noneMatch(finding -> finding.level() == Finding.Level.ERROR);
  }
}
