package dev.lopper.table;

import dev.lopper.schema.Column;
import dev.lopper.schema.LiveTable;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Refuses to exclude, include or hash a column that does not exist, since another was meant. */
record ExclusionRules(ValidationProblems problems, SourceShape source, @Nullable LiveTable live) {
  private static final int MAX_LISTED = 30;

  void check(TableSettings settings, @Nullable TableSettings before) {
    check("excludedColumns", "exclude", TableSettings::excludedColumns, settings, before);
    check(
        "includedColumns",
        "include",
        each -> Objects.requireNonNullElse(each.includedColumns(), List.of()),
        settings,
        before);
    check("hashing.columns", "hash", TableSettings::hashedColumns, settings, before);
  }

  private void check(
      String field,
      String verb,
      Function<TableSettings, List<String>> listed,
      TableSettings settings,
      @Nullable TableSettings before) {
    if (source.columns().isEmpty()) {
      return;
    }
    for (String name : listed.apply(settings)) {
      if (exists(name)) {
        continue;
      }
      String missing = "The source has no column '" + name + "' to " + verb + ". ";
      // A column that has gone may come back, and the setting must then apply still.
      if (before != null && listed.apply(before).stream().anyMatch(name::equalsIgnoreCase)) {
        problems.warn(field, missing + "Check that the name is right.");
      } else {
        problems.error(field, missing + "It has " + sourceColumns() + ".");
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
