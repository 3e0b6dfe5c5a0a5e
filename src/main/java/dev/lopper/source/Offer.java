package dev.lopper.source;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table or a topic that a source has.
 *
 * @param name as a table's {@code source.table} or {@code source.topic} takes it
 * @param key empty if the source knows of none
 * @param findings what prevents replicating it, or is worth knowing first
 * @param id what it keeps through a rename, if anything
 * @param columns their names in BigQuery, if the source knows them
 */
public record Offer(
    String name,
    @Nullable Long estimatedRows,
    List<String> key,
    @Nullable String suggestedPartitionColumn,
    List<Finding> findings,
    @JsonIgnore @Nullable String id,
    @JsonIgnore List<String> columns) {

  public static Offer named(String name) {
    return new Offer(name, null, List.of(), null, List.of(), null, List.of());
  }

  public boolean usable() {
    return findings.stream().noneMatch(finding -> finding.level() == Finding.Level.ERROR);
  }
}
