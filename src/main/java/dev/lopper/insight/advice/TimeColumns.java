package dev.lopper.insight.advice;

import dev.lopper.schema.Column;
import dev.lopper.schema.Partitioning;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Pattern;

/** What the names of time columns suggest, where the history cannot tell. */
final class TimeColumns {
  private static final Pattern CREATION_NAMES = Pattern.compile("creat|insert|plac|start|open");
  private static final Pattern UPDATE_NAMES =
      Pattern.compile("updat|modif|chang|last|delet|seen|sync");

  private TimeColumns() {}

  static boolean likelyMoves(String column) {
    return UPDATE_NAMES.matcher(Column.fold(column)).find();
  }

  /** Another time column, which is the likeliest to keep its value. */
  static Optional<String> likelyStable(AdviceInput input) {
    Partitioning present = input.partitioning();
    return input.table().settings().writtenColumns(input.live().definition()).list().stream()
        .filter(column -> column.type().partitionsByTime() && !column.repeated())
        .filter(column -> present == null || !column.named(present.column()))
        .map(Column::name)
        .filter(name -> !likelyMoves(name))
        .min(Comparator.comparing(name -> !CREATION_NAMES.matcher(Column.fold(name)).find()));
  }
}
