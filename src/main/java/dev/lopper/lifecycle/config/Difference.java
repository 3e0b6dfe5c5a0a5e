package dev.lopper.lifecycle.config;

import dev.lopper.access.FieldChange;
import java.util.List;

/** How one destination, source or table differs from a file. A secret shows only that it does. */
public record Difference(Section kind, String name, Action action, List<FieldChange> fields) {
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
