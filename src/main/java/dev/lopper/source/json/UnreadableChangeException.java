package dev.lopper.source.json;

import dev.lopper.support.FieldProblem;
import java.util.List;
import java.util.stream.Collectors;

/** A message that is not a change that its table can take. */
public final class UnreadableChangeException extends RuntimeException {
  private enum Kind {
    MALFORMED,
    INVALID,
    ALTERED_KEY
  }

  private final List<FieldProblem> problems;
  private final Kind kind;

  private UnreadableChangeException(List<FieldProblem> problems, Kind kind) {
    super(null, null, false, false);
    this.problems = List.copyOf(problems);
    this.kind = kind;
  }

  static UnreadableChangeException of(List<FieldProblem> problems) {
    return new UnreadableChangeException(problems, Kind.INVALID);
  }

  static UnreadableChangeException alteredKey(List<FieldProblem> problems) {
    return new UnreadableChangeException(problems, Kind.ALTERED_KEY);
  }

  static UnreadableChangeException of(String field, String message) {
    return of(List.of(new FieldProblem(field, message)));
  }

  public static UnreadableChangeException malformed(String message) {
    return new UnreadableChangeException(List.of(new FieldProblem("", message)), Kind.MALFORMED);
  }

  public List<FieldProblem> problems() {
    return problems;
  }

  /** Whether it is not even JSON, so that no change to the table could make it readable. */
  public boolean isMalformed() {
    return kind == Kind.MALFORMED;
  }

  /**
   * Whether all that is wrong is an ordinary value in the key that BigQuery cannot hold exactly.
   */
  public boolean isAlteredKey() {
    return kind == Kind.ALTERED_KEY;
  }

  @Override
  public String getMessage() {
    return problems.stream().limit(3).map(FieldProblem::message).collect(Collectors.joining(" "));
  }
}
