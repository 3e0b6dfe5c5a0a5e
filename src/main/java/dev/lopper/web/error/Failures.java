package dev.lopper.web.error;

import dev.lopper.support.FieldProblem;
import dev.lopper.support.RefusedException;
import dev.lopper.support.RefusedException.Reason;
import dev.lopper.support.web.JsonFailures;
import dev.lopper.support.web.Problems;
import jakarta.persistence.OptimisticLockException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.catalina.connector.ClientAbortException;
import org.apache.tomcat.util.http.InvalidParameterException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.TypeMismatchException;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.validation.BindException;
import org.springframework.validation.FieldError;
import org.springframework.web.ErrorResponse;
import org.springframework.web.HttpRequestMethodNotSupportedException;
import org.springframework.web.bind.MissingServletRequestParameterException;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.method.annotation.MethodArgumentTypeMismatchException;
import tools.jackson.core.JacksonException;

/** Puts any failure into words for the sender, and keeps Lopper's insides out of them. */
final class Failures {
  private static final Logger log = LoggerFactory.getLogger(Failures.class);

  private Failures() {}

  static ErrorResponse explain(Throwable failure) {
    return refusalIn(failure)
        .map(Problems::of)
        .or(() -> ofFramework(failure))
        .or(() -> ofDatabase(failure))
        .orElseGet(() -> unexpected(failure));
  }

  static ErrorResponse ofStatus(int code) {
    HttpStatus status =
        Objects.requireNonNullElse(HttpStatus.resolve(code), HttpStatus.INTERNAL_SERVER_ERROR);
    return code == 503
        ? unavailable("Service Unavailable.")
        : Problems.of(
            status,
            switch (code) {
              case 400 -> "The request's address, headers or parameters are malformed.";
              case 404 -> "There is nothing at this address.";
              case 406 -> "This route cannot answer in a format that the Accept header allows.";
              case 413 -> "A form holds at most 2 MiB, its files included. The API takes more.";
              default -> status.getReasonPhrase() + ".";
            });
  }

  /** What Lopper refused, or what could not be bound to a handler's arguments. */
  private static Optional<RefusedException> refusalIn(Throwable failure) {
    Optional<RefusedException> thrown = cause(failure, RefusedException.class);
    if (failure instanceof HttpMessageNotReadableException) {
      String empty = "The request's body is empty, or is cut short.";
      return cause(failure, JacksonException.class)
          .map(JsonFailures::explain)
          .or(() -> thrown)
          .or(() -> Optional.of(RefusedException.of(Reason.MALFORMED, empty)));
    }
    return thrown.or(
        () -> Optional.ofNullable(badArguments(failure)).map(RefusedException::invalid));
  }

  private static @Nullable List<FieldProblem> badArguments(Throwable failure) {
    if (failure instanceof BindException invalid) {
      return invalid.getFieldErrors().stream()
          .map(Failures::fieldProblem)
          .sorted(Comparator.comparing(FieldProblem::field))
          .toList();
    }
    if (failure instanceof MethodArgumentTypeMismatchException mismatch
        && !mismatch.getParameter().hasParameterAnnotation(PathVariable.class)) {
      return List.of(wrongType(mismatch.getName(), mismatch));
    }
    return failure instanceof MissingServletRequestParameterException missing
        ? List.of(required(missing.getParameterName()))
        : null;
  }

  private static Optional<ErrorResponse> ofFramework(Throwable failure) {
    if (failure instanceof MethodArgumentTypeMismatchException) {
      // A part of the path, which so names nothing.
      return Optional.of(ofStatus(404));
    }
    if (failure instanceof ErrorResponse standard && standard.getStatusCode().is4xxClientError()) {
      ErrorResponse error = ofStatus(standard.getStatusCode().value());
      error.getHeaders().putAll(standard.getHeaders());
      if (failure instanceof HttpRequestMethodNotSupportedException wrong) {
        String allowed = String.join(", ", wrong.getHeaders().getOrEmpty(HttpHeaders.ALLOW));
        error
            .getBody()
            .setDetail("This address takes " + allowed + ", not " + wrong.getMethod() + ".");
      }
      return Optional.of(error);
    }
    if (cause(failure, ClientAbortException.class).isPresent()) {
      return Optional.of(Problems.of(HttpStatus.BAD_REQUEST, "The connection broke off."));
    }
    return cause(failure, InvalidParameterException.class).map(bad -> ofStatus(bad.getErrorCode()));
  }

  private static Optional<ErrorResponse> ofDatabase(Throwable failure) {
    List<String> states =
        causes(failure, SQLException.class).map(e -> String.valueOf(e.getSQLState())).toList();
    // Class 08 is a broken connection; 57P is a server that is stopping or starting; 25P03 and
    // 25P04 end a transaction that took too long.
    if (cause(failure, SQLTransientConnectionException.class).isPresent()
        || causes(failure, SQLException.class).anyMatch(Failures::isFromDiscardedConnection)
        || states.stream().anyMatch(state -> state.matches("08.*|57P.*|25P0[34]"))) {
      log.warn("A request failed because the database is unreachable: {}", failure.toString());
      return Optional.of(unavailable("Lopper cannot reach its database. Try again soon."));
    }
    // 25006 is a database that is read-only, as after a failover; 57014 and 55P03 are a statement
    // and a wait for a lock that timed out; class 53 is a lack of disk, memory or connections.
    Optional<String> busy =
        states.stream().filter(state -> state.matches("25006|57014|55P03|53.*")).findFirst();
    if (busy.isPresent()) {
      log.warn("A request failed because the database answered with SQLSTATE {}", busy.get());
      return Optional.of(
          unavailable("Lopper's database is read-only or overloaded. Try again soon."));
    }
    if (cause(failure, ConcurrencyFailureException.class).isPresent()
        || cause(failure, OptimisticLockException.class).isPresent()
        || states.contains("23505")) {
      return Optional.of(
          Problems.of(
              HttpStatus.CONFLICT,
              "Someone else changed this at the same time. Reload it and try again."));
    }
    if (states.contains("22021") || states.contains("22P05")) {
      return Optional.of(
          Problems.of(HttpStatus.BAD_REQUEST, "Names and settings cannot hold a NUL character."));
    }
    return Optional.empty();
  }

  /** The pool's answer to a rollback on a broken connection, which hides the failure before it. */
  private static boolean isFromDiscardedConnection(SQLException failure) {
    return failure.getSQLState() == null && "Connection is closed".equals(failure.getMessage());
  }

  private static ErrorResponse unexpected(Throwable failure) {
    String reference = UUID.randomUUID().toString().substring(0, 8);
    log.error("A request failed; reference {}", reference, failure);
    return Problems.of(
        HttpStatus.INTERNAL_SERVER_ERROR,
        "Lopper failed unexpectedly. Its log has the details, under reference " + reference + ".");
  }

  private static ErrorResponse unavailable(String detail) {
    ErrorResponse error = Problems.of(HttpStatus.SERVICE_UNAVAILABLE, detail);
    error.getHeaders().set(HttpHeaders.RETRY_AFTER, "5");
    return error;
  }

  private static FieldProblem fieldProblem(FieldError error) {
    String field = error.getField();
    if (error.contains(TypeMismatchException.class)) {
      return wrongType(field, error.unwrap(TypeMismatchException.class));
    }
    return error.getRejectedValue() == null
        ? required(field)
        : new FieldProblem(field, "'" + field + "' " + error.getDefaultMessage() + ".");
  }

  private static FieldProblem wrongType(String field, TypeMismatchException mismatch) {
    return new FieldProblem(
        field,
        "'" + field + "' must be " + JsonFailures.describe(mismatch.getRequiredType()) + ".");
  }

  private static FieldProblem required(String field) {
    return new FieldProblem(field, "'" + field + "' is required.");
  }

  private static <T> Optional<T> cause(Throwable failure, Class<T> type) {
    return causes(failure, type).findFirst();
  }

  private static <T> Stream<T> causes(Throwable failure, Class<T> type) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .limit(20)
        .filter(type::isInstance)
        .map(type::cast);
  }
}
