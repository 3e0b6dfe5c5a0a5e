package dev.lopper.table;

import dev.lopper.schema.Column;
import dev.lopper.schema.LiveTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Refuses to exclude a column that does not exist: the one that was meant would be replicated. */
record ExclusionRules(ValidationProblems problems, SourceShape source, @Nullable LiveTable live) {
  private static final int MAX_LISTED = 30;

  void check(TableSettings settings, @Nullable TableSettings before) {
    if (source.columns().isEmpty()) {
      return;
    }
    for (String name : settings.excludedColumns()) {
      if (exists(name)) {
        continue;
      }
      String missing = "The source has no column '" + name + "' to exclude. ";
      // A column that has gone may come back, and must then be excluded still.
      if (before != null && before.excludes(name)) {
        problems.warn("excludedColumns", missing + "Check that the name is right.");
      } else {
        problems.error("excludedColumns", missing + "It has " + sourceColumns() + ".");
      }
    }
  }

  // A column that only the target has is excluded so that its default applies.
  private boolean exists(String name) {
    return source.columns().stream().anyMatch(column -> column.named(name))
        || source.unsent().stream().anyMatch(name::equalsIgnoreCase)
        || source.expected().stream().anyMatch(name::equalsIgnoreCase)
        || (live != null && live.definition().column(name).isPresent());
  }

  private String sourceColumns() {
    List<String> names = source.columns().stream().limit(MAX_LISTED).map(Column::name).toList();
    return String.join(", ", names) + (source.columns().size() > MAX_LISTED ? " and more" : "");
  }
}
