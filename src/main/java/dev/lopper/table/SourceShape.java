package dev.lopper.table;

import dev.lopper.schema.Column;
import dev.lopper.support.FieldProblem;
import java.util.List;

/**
 * What a source says of one of its tables or topics.
 *
 * @param key its key, or empty if it does not know one
 * @param columns its columns as BigQuery should store them, or empty if it does not know them
 * @param errors every fault, an unknown or unreachable source included
 * @param unsent the columns that it has and never sends
 * @param expected columns that settings may name though it lacks them, since tables like it have
 *     them
 */
public record SourceShape(
    List<String> key,
    List<Column> columns,
    List<FieldProblem> errors,
    List<FieldProblem> warnings,
    List<String> unsent,
    List<String> expected) {
  public static final SourceShape UNKNOWN =
      new SourceShape(List.of(), List.of(), List.of(), List.of());

  public SourceShape(
      List<String> key,
      List<Column> columns,
      List<FieldProblem> errors,
      List<FieldProblem> warnings) {
    this(key, columns, errors, warnings, List.of());
  }

  public SourceShape(
      List<String> key,
      List<Column> columns,
      List<FieldProblem> errors,
      List<FieldProblem> warnings,
      List<String> unsent) {
    this(key, columns, errors, warnings, unsent, List.of());
  }

  public SourceShape expecting(List<String> names) {
    return new SourceShape(key, columns, errors, warnings, unsent, names);
  }
}
