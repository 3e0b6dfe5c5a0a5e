package dev.lopper.support;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;

/** A request that Lopper will not carry out, in words that are fit to show to its sender. */
public final class RefusedException extends RuntimeException {
  private final HttpStatus status;
  private final List<FieldProblem> problems;
  private final @Nullable Duration retryAfter;

  private RefusedException(
      HttpStatus status,
      String message,
      List<FieldProblem> problems,
      @Nullable Duration retryAfter) {
    super(message);
    this.status = status;
    this.problems = List.copyOf(problems);
    this.retryAfter = retryAfter;
  }

  public static RefusedException of(HttpStatus status, String message) {
    return new RefusedException(status, message, List.of(), null);
  }

  public static RefusedException invalid(String field, String message) {
    return invalid(List.of(new FieldProblem(field, message)));
  }

  public static RefusedException invalid(List<FieldProblem> problems) {
    return of(HttpStatus.UNPROCESSABLE_CONTENT, problems);
  }

  private static RefusedException of(HttpStatus status, List<FieldProblem> problems) {
    String summary =
        problems.stream().limit(3).map(FieldProblem::message).collect(Collectors.joining(" "));
    return new RefusedException(status, summary, problems, null);
  }

  public static RefusedException notFound(String kind, String name) {
    return of(HttpStatus.NOT_FOUND, "There is no " + kind + " named '" + name + "'.");
  }

  public static RefusedException conflict(String message) {
    return of(HttpStatus.CONFLICT, message);
  }

  public static RefusedException conflict(List<FieldProblem> problems) {
    return of(HttpStatus.CONFLICT, problems);
  }

  public static RefusedException tryLater(String message, Duration retryAfter) {
    return new RefusedException(HttpStatus.TOO_MANY_REQUESTS, message, List.of(), retryAfter);
  }

  /** The same refusal, as part of a larger request. */
  public RefusedException restated(String message, UnaryOperator<FieldProblem> placed) {
    return new RefusedException(
        status, message, problems.stream().map(placed).toList(), retryAfter);
  }

  public HttpStatus status() {
    return status;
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
}
