package dev.lopper.merge.index;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.swagger.v3.oas.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A table's key index.
 *
 * @param bytes about what it takes in Lopper's database
 * @param problem why it is off or not catching up, for the table's page
 */
public record KeyIndexStatus(
    State state, long keys, long bytes, @JsonIgnore @Nullable String problem) {
  /** An index that is catching up is BUILDING too. */
  @Schema(name = "KeyIndexState")
  public enum State {
    OFF,
    BUILDING,
    READY
  }
}
