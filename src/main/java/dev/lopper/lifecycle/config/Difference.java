package dev.lopper.lifecycle.config;

import dev.lopper.access.FieldChange;
import dev.lopper.lifecycle.PlanStep;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;

/** How one destination, source or table differs from a file. A secret shows only that it does. */
public record Difference(
    Section kind,
    String name,
    Action action,
    List<FieldChange> fields,
    @Schema(description = "What saving a table does, as its validation gives it.")
        List<PlanStep> plan) {
  /** What applying the file does about it. */
  public enum Action {
    CREATE,
    UPDATE,
    DELETE
  }

  String path() {
    return kind.path(name);
  }
}
