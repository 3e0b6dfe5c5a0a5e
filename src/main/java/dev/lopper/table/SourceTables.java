package dev.lopper.table;

import dev.lopper.schema.Column;
import dev.lopper.support.FieldProblem;
import java.util.List;

/** What validation must ask of a source. */
public interface SourceTables {
  /**
   * What a source says of one of its tables or topics.
   *
   * @param key its key, or empty if it does not know one
   * @param columns its columns as BigQuery should store them, or empty if it does not know them
   * @param unsent the columns that it has and never sends
   */
  record Shape(
      List<String> key,
      List<Column> columns,
      List<FieldProblem> errors,
      List<FieldProblem> warnings,
      List<String> unsent) {

    public Shape(
        List<String> key,
        List<Column> columns,
        List<FieldProblem> errors,
        List<FieldProblem> warnings) {
      this(key, columns, errors, warnings, List.of());
    }

    public static final Shape UNKNOWN = new Shape(List.of(), List.of(), List.of(), List.of());
  }

  /** Reports every fault, an unknown or unreachable source included, in the shape's errors. */
  Shape describe(SourceRef source, TableRequest request);
}
