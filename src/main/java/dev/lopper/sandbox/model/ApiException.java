package dev.lopper.sandbox.model;

import tools.jackson.databind.node.ObjectNode;

/** A failure as BigQuery reports it: a reason code and a message. */
public final class ApiException extends RuntimeException {
  private final String reason;

  public ApiException(String reason, String message) {
    super(message);
    this.reason = reason;
  }

  public static ApiException invalid(String message) {
    return new ApiException("invalid", message);
  }

  public static ApiException invalidQuery(String message) {
    return new ApiException("invalidQuery", message);
  }

  public static ApiException unsupported(String what) {
    return invalidQuery("The sandbox does not support " + what);
  }

  public static ApiException notFound(String what) {
    return new ApiException("notFound", "Not found: " + what);
  }

  public static ApiException duplicate(String what) {
    return new ApiException("duplicate", "Already Exists: " + what);
  }

  /** A bad value is the caller's fault; anything else that is thrown is the sandbox's. */
  public static ApiException from(Throwable failure) {
    if (failure instanceof ApiException error) {
      return error;
    }
    if (failure instanceof StackOverflowError) {
      return invalidQuery("The statement is nested too deeply");
    }
    if (failure instanceof IllegalArgumentException) {
      return invalid(String.valueOf(failure.getMessage()));
    }
    System.getLogger(ApiException.class.getName())
        .log(System.Logger.Level.WARNING, "The sandbox failed", failure);
    return new ApiException("internalError", "The sandbox failed: " + failure);
  }

  public String reason() {
    return reason;
  }

  public int status() {
    return switch (reason) {
      case "notFound" -> 404;
      case "duplicate" -> 409;
      case "conditionNotMet" -> 412;
      case "accessDenied", "rateLimitExceeded", "quotaExceeded" -> 403;
      case "internalError" -> 500;
      case "backendError" -> 503;
      default -> 400;
    };
  }

  public ObjectNode toJson() {
    return Json.object().put("reason", reason).put("message", getMessage());
  }
}
