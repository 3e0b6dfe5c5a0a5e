package dev.lopper.merge.prune;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a flush guessed, what it missed, and where it found it. It is stored with the history.
 *
 * @param keys how many keys were staged
 * @param unhinted how many of them named no partition
 * @param uncertainUpserts how many were upserts that a stable column would have made certain
 * @param partialRows how many lacked a column, such that a live view would read their stored rows
 * @param guessed the partitions that the batch named, even if the predicate was off
 * @param missed how many keys the guess missed, or that were sought without one
 * @param found where those were found
 * @param nowhere how many of them were in no partition
 * @param moved how many rows were seen to change partition
 * @param touched the partitions that were guessed or found
 * @param setAside how many changes were quarantined
 * @param index null if the flush did not use the key index
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Placement(
    int keys,
    int unhinted,
    int uncertainUpserts,
    int partialRows,
    int parts,
    @Nullable Partitioning partitioning,
    PartitionSet guessed,
    int missed,
    List<Found> found,
    int nowhere,
    int moved,
    PartitionSet touched,
    int setAside,
    List<String> notes,
    @Nullable Indexed index) {
  /** For how many keys the key index gave a partition, and how many it knew to have no row. */
  @Schema(name = "IndexedKeys")
  public record Indexed(int placed, int absent) {}

  /** How many missed keys were in one partition. */
  public record Found(String partition, int keys) {}

  /** The guessed partitions for people, adjacent ones joined. */
  public List<String> guessedLabels() {
    return partitioning == null ? List.of() : partitioning.labels(guessed);
  }
}
