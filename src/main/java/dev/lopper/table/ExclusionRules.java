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

  void check(TableRequest request, @Nullable TableSettings before) {
    Hashing.Request hashing = request.hashing();
    check(
        "excludedColumns",
        "exclude",
        request.excludedColumns(),
        TableSettings::excludedColumns,
        before);
    check(
        "includedColumns",
        "include",
        request.includedColumns(),
        each -> Objects.requireNonNullElse(each.includedColumns(), List.of()),
        before);
    check(
        "hashing.columns",
        "hash",
        hashing == null ? null : hashing.columns(),
        TableSettings::hashedColumns,
        before);
  }

  private void check(
      String field,
      String verb,
      @Nullable List<@Nullable String> names,
      Function<TableSettings, List<String>> listed,
      @Nullable TableSettings before) {
    if (names == null || source.columns().isEmpty()) {
      return;
    }
    for (String name : names) {
      if (name == null || exists(name)) {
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
