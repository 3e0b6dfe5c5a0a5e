package dev.lopper.table;

import dev.lopper.schema.MetadataColumns;
import dev.lopper.support.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Gives a request that was typed or pasted the form of a clean one. It validates nothing. */
final class RequestNormalizer {
  private static final Pattern QUOTED = Pattern.compile("`([^`]*)`|\"([^\"]*)\"");

  private RequestNormalizer() {}

  static TableRequest request(TableRequest typed) {
    TableRequest.Predicate predicate = typed.mergePredicate();
    return SettingsBuilder.from(typed)
        .trimmed()
        .with("primaryKey", names(typed.primaryKey()))
        .with("columns", columns(typed.columns(), 1))
        .with("mergePredicate.column", predicate == null ? null : name(predicate.column()))
        .with("excludedColumns", names(typed.excludedColumns()))
        .with("metadataColumns", metadata(typed.metadataColumns()))
        .with(
            "includedColumns",
            typed.includedColumns() == null ? null : names(typed.includedColumns()))
        .with("hashing", hashing(typed.hashing()))
        .with("clustering", typed.clustering() == null ? null : names(typed.clustering()))
        .toRequest();
  }

  private static @Nullable MetadataColumns metadata(@Nullable MetadataColumns typed) {
    return typed == null
        ? null
        : new MetadataColumns(
            name(typed.syncedAt()), name(typed.committedAt()), name(typed.deleted()));
  }

  // The secret keeps its spaces, since it must give the same hashes as it does elsewhere.
  private static Hashing.@Nullable Request hashing(Hashing.@Nullable Request typed) {
    if (typed == null) {
      return null;
    }
    Hashing.Request clean =
        new Hashing.Request(
            names(typed.columns()), Texts.orNull(typed.secret()) == null ? null : typed.secret());
    return clean.equals(new Hashing.Request(List.of(), null)) ? null : clean;
  }

  // No column's name can hold a backtick, a double quote or a comma.
  private static @Nullable String name(@Nullable String typed) {
    String name = Texts.orNull(typed);
    return name != null && QUOTED.matcher(name).matches()
        ? Texts.orNull(name.substring(1, name.length() - 1))
        : name;
  }

  private static List<@Nullable String> names(@Nullable List<@Nullable String> typed) {
    List<@Nullable String> names = new ArrayList<>();
    for (String entry : Objects.requireNonNullElse(typed, List.<@Nullable String>of())) {
      for (String part : Texts.orEmpty(entry).split(",", -1)) {
        Optional.ofNullable(name(part)).ifPresent(names::add);
      }
    }
    return names;
  }

  private static @Nullable List<@Nullable ColumnSetting> columns(
      @Nullable List<@Nullable ColumnSetting> typed, int depth) {
    if (typed == null || depth > ColumnRules.DEEPEST_NESTING) {
      return typed;
    }
    List<@Nullable ColumnSetting> columns = new ArrayList<>();
    typed.forEach(column -> columns.add(column == null ? null : column(column, depth)));
    return columns;
  }

  private static ColumnSetting column(ColumnSetting typed, int depth) {
    ColumnSetting parsed = ColumnDdl.expand(typed);
    return new ColumnSetting(
        name(typed.name()),
        parsed.type(),
        parsed.mode(),
        typed.nullable(),
        columns(parsed.fields(), depth + 1),
        typed.encoding(),
        typed.scale());
  }
}
