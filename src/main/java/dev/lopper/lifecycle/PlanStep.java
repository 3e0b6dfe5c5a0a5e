package dev.lopper.lifecycle;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.swagger.v3.oas.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** One thing that a save does to the target, its rows or the changes that wait for it. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record PlanStep(
    Kind kind,
    String message,
    @Schema(description = "If present, the save is refused unless its confirm lists this text.")
        @Nullable String confirm) {

  /** What it is about. */
  public enum Kind {
    CREATE_TARGET,
    ADOPT_TARGET,
    ADD_COLUMN,
    LEAVE_OUT_COLUMN,
    EXCLUDE_COLUMN,
    INCLUDE_COLUMN,
    CHANGE_KEY,
    QUARANTINE_CHANGES,
    APPLY_TRUNCATE,
    FILL_METADATA,
    HASH_COLUMN,
    UNHASH_COLUMN,
    REPLACE_SECRET,
    COPY_ROWS,
    KEEP_TARGET_ONLY_ROWS,
    DELETE_TARGET_ONLY_ROWS,
    LEAVE_INCOMPLETE,
    CREATE_HISTORY,
    COPY_TO_HISTORY,
    STOP_HISTORY
  }

  static PlanStep of(Kind kind, String message) {
    return new PlanStep(kind, message, null);
  }

  /**
   * The same step, needing consent. The text names its subject, so that one left in a file cannot
   * consent to anything else.
   */
  PlanStep asking(String action, String subject) {
    return new PlanStep(kind, message, action + ":" + subject);
  }
}
