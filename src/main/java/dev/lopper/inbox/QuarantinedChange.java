package dev.lopper.inbox;

import com.fasterxml.jackson.annotation.JsonRawValue;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A change that was accepted but could not be written, or a message that could not be read.
 *
 * @param waiting whether it is here only because of another change
 * @param retrying whether a flush is trying it again, or the next one will
 * @param origin where a message or a copied row was, such as its topic, partition and offset
 * @param change the change as a line that could be pushed; null for a message
 * @param message the message as text; null for a change
 */
public record QuarantinedChange(
    long id,
    Instant quarantinedAt,
    @Nullable String key,
    QuarantineCause cause,
    String reason,
    boolean waiting,
    boolean retrying,
    @Nullable String origin,
    @JsonRawValue @Schema(implementation = Object.class) @Nullable String change,
    @Nullable String message) {

  /** A reason may quote a value, and an origin may name a key. */
  public QuarantinedChange withoutRowData() {
    return new QuarantinedChange(
        id, quarantinedAt, null, cause, cause.words(), waiting, retrying, null, null, null);
  }
}
