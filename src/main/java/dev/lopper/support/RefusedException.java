package dev.lopper.support;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A request that Lopper will not carry out, in words that are fit to show to its sender. */
public final class RefusedException extends RuntimeException {
  /** Why. Only the web layer turns it into an HTTP status. */
  public enum Reason {
    MALFORMED,

    FORBIDDEN,
    NOT_FOUND,
    /** The present state forbids it. */
    CONFLICT,
    /** The stored version is not the one that the sender expected. */
    PRECONDITION_FAILED,
    TOO_LARGE,
    UNSUPPORTED_ENCODING,
    INVALID,
    TRY_LATER,
    /** BigQuery or a source failed. */
    UPSTREAM
  }

  private final Reason reason;
  private final List<FieldProblem> problems;
  private final @Nullable Duration retryAfter;

  private RefusedException(
      Reason reason, String message, List<FieldProblem> problems, @Nullable Duration retryAfter) {
    super(message);
    this.reason = reason;
    this.problems = List.copyOf(problems);
    this.retryAfter = retryAfter;
  }

  public static RefusedException of(Reason reason, String message) {
    return new RefusedException(reason, message, List.of(), null);
  }

  public static RefusedException invalid(String field, String message) {
    return invalid(List.of(new FieldProblem(field, message)));
  }

  public static RefusedException invalid(List<FieldProblem> problems) {
    return of(Reason.INVALID, problems);
  }

  /**
   * Runs every check, and refuses with all that they found invalid, so that a user sees it at once.
   */
  public static void checkAll(Runnable... checks) {
    List<FieldProblem> problems = new ArrayList<>();
    for (Runnable check : checks) {
      try {
        check.run();
      } catch (RefusedException refusal) {
        if (refusal.reason != Reason.INVALID) {
          throw refusal;
        }
        problems.addAll(refusal.problemsOrDetail());
      }
    }
    if (!problems.isEmpty()) {
      throw invalid(problems);
    }
  }

  public static void invalidIf(boolean faulty, String field, String message) {
    if (faulty) {
      throw invalid(field, message);
    }
  }

  private static RefusedException of(Reason reason, List<FieldProblem> problems) {
    String summary =
        problems.stream().limit(3).map(FieldProblem::message).collect(Collectors.joining(" "));
    return new RefusedException(reason, summary, problems, null);
  }

  public static RefusedException notFound(String kind, String name) {
    return of(Reason.NOT_FOUND, "There is no " + kind + " named '" + name + "'.");
  }

  public static RefusedException conflict(String message) {
    return of(Reason.CONFLICT, message);
  }

  public static RefusedException conflict(List<FieldProblem> problems) {
    return of(Reason.CONFLICT, problems);
  }

  public static RefusedException tryLater(String message, Duration retryAfter) {
    return new RefusedException(Reason.TRY_LATER, message, List.of(), retryAfter);
  }

  /** The same refusal, as part of a larger request. */
  public RefusedException restated(String message, UnaryOperator<FieldProblem> placed) {
    return new RefusedException(
        reason, message, problems.stream().map(placed).toList(), retryAfter);
  }

  public Reason reason() {
    return reason;
  }

  public String detail() {
    return String.valueOf(getMessage());
  }

  public List<FieldProblem> problems() {
    return problems;
  }

  public Optional<Duration> retryAfter() {
    return Optional.ofNullable(retryAfter);
  }

  /** Never empty: a refusal that names no field is one problem of the whole request. */
  public List<FieldProblem> problemsOrDetail() {
    return problems.isEmpty() ? List.of(new FieldProblem("", detail())) : problems;
  }
}
