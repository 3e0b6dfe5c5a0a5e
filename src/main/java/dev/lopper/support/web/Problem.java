package dev.lopper.support.web;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.lopper.support.FieldProblem;
import dev.lopper.support.RefusedException;
import java.util.List;
import org.springframework.http.HttpStatus;

/** An error reply, as RFC 9457 describes it. {@code type} depends on the status alone. */
public record Problem(
    String type,
    String title,
    int status,
    String detail,
    String instance,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<FieldProblem> errors) {

  static Problem of(RefusedException refusal, String path) {
    HttpStatus status = refusal.status();
    return new Problem(
        "urn:lopper:problem:" + kind(status.value()),
        status.getReasonPhrase(),
        status.value(),
        refusal.detail(),
        path,
        refusal.problems());
  }

  private static String kind(int status) {
    return switch (status) {
      case 400 -> "malformed";
      case 401 -> "unauthenticated";
      case 403 -> "forbidden";
      case 404 -> "not-found";
      case 405 -> "method-not-allowed";
      case 406 -> "not-acceptable";
      case 409 -> "conflict";
      case 412 -> "precondition-failed";
      case 413 -> "too-large";
      case 415 -> "unsupported-encoding";
      case 422 -> "invalid";
      case 429 -> "try-later";
      case 502, 504 -> "upstream";
      case 503 -> "unavailable";
      default -> status < 500 ? "refused" : "internal";
    };
  }
}
