package dev.lopper.source;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.swagger.v3.oas.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/**
 * How a source is doing, as its replica last reported. A figure that could not be read is null.
 *
 * @param error why it is failing, waiting or in need of a resync
 * @param repeatsDropped changes that were delivered again, and recognised
 */
public record SourceStatus(
    String name,
    State state,
    @Nullable String error,
    @Nullable Long lagBytes,
    @Nullable Long retainedWalBytes,
    @Nullable Long lagMessages,
    long repeatsDropped,
    @Schema(description = "Present in a source's own status, if it has rules.")
        @JsonInclude(JsonInclude.Include.NON_NULL)
        RuleScans.@Nullable Status rules) {
  public SourceStatus(
      String name,
      State state,
      @Nullable String error,
      @Nullable Long lagBytes,
      @Nullable Long retainedWalBytes,
      @Nullable Long lagMessages,
      long repeatsDropped) {
    this(name, state, error, lagBytes, retainedWalBytes, lagMessages, repeatsDropped, null);
  }

  public SourceStatus withRules(RuleScans.@Nullable Status scanned) {
    return new SourceStatus(
        name, state, error, lagBytes, retainedWalBytes, lagMessages, repeatsDropped, scanned);
  }

  /** The status in one word. */
  public enum State {
    STARTING,
    /** No table reads from it. */
    IDLE,
    RUNNING,
    /** A table's inbox is full, so nothing is read until it drains. */
    WAITING,
    /** It is tried again by itself. */
    FAILING,
    /** Changes are lost at the source, and only a user can agree to copy everything again. */
    NEEDS_RESYNC;

    /** Whether changes are not being read, and somebody may have to act. */
    public boolean failed() {
      return this == FAILING || this == NEEDS_RESYNC;
    }
  }

  @JsonProperty
  public boolean up() {
    return state == State.IDLE || state == State.RUNNING || state == State.WAITING;
  }
}
