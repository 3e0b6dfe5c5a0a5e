package dev.lopper.source.json;

import dev.lopper.support.FieldProblem;
import java.util.List;
import java.util.stream.Collectors;

/** A message that is not a change that its table can take. */
public final class UnreadableChangeException extends RuntimeException {
  private final List<FieldProblem> problems;
  private final boolean malformed;

  private UnreadableChangeException(List<FieldProblem> problems, boolean malformed) {
    super(null, null, false, false);
    this.problems = List.copyOf(problems);
    this.malformed = malformed;
  }

  static UnreadableChangeException of(List<FieldProblem> problems) {
    return new UnreadableChangeException(problems, false);
  }

  static UnreadableChangeException of(String field, String message) {
    return of(List.of(new FieldProblem(field, message)));
  }

  public static UnreadableChangeException malformed(String message) {
    return new UnreadableChangeException(List.of(new FieldProblem("", message)), true);
  }

  public List<FieldProblem> problems() {
    return problems;
  }

  /** Whether it is not even JSON, so that no change to the table could make it readable. */
  public boolean isMalformed() {
    return malformed;
  }

  @Override
  public String getMessage() {
    return problems.stream().limit(3).map(FieldProblem::message).collect(Collectors.joining(" "));
  }
}
