package dev.lopper.support.web;

import dev.lopper.support.RefusedException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ProblemDetail;
import org.springframework.http.converter.json.ProblemDetailJacksonMixin;
import org.springframework.web.ErrorResponse;
import org.springframework.web.ErrorResponseException;
import tools.jackson.databind.json.JsonMapper;

/** Errors as HTTP: a status, headers and a problem document (RFC 9457). */
public final class Problems {
  /** The request attribute in which a filter hands its {@link ErrorResponse} to the error page. */
  public static final String ATTRIBUTE = Problems.class.getName();

  private static final JsonMapper JSON =
      JsonMapper.builder().addMixIn(ProblemDetail.class, ProblemDetailJacksonMixin.class).build();

  private Problems() {}

  public static HttpStatus statusOf(RefusedException refusal) {
    return switch (refusal.reason()) {
      case MALFORMED -> HttpStatus.BAD_REQUEST;

      case FORBIDDEN -> HttpStatus.FORBIDDEN;
      case NOT_FOUND -> HttpStatus.NOT_FOUND;
      case CONFLICT -> HttpStatus.CONFLICT;
      case PRECONDITION_FAILED -> HttpStatus.PRECONDITION_FAILED;
      case TOO_LARGE -> HttpStatus.CONTENT_TOO_LARGE;
      case UNSUPPORTED_ENCODING -> HttpStatus.UNSUPPORTED_MEDIA_TYPE;
      case INVALID -> HttpStatus.UNPROCESSABLE_CONTENT;
      case TRY_LATER -> HttpStatus.TOO_MANY_REQUESTS;
      case UPSTREAM -> HttpStatus.BAD_GATEWAY;
    };
  }

  public static ErrorResponse of(RefusedException refusal) {
    ErrorResponse error = of(statusOf(refusal), refusal.detail());
    if (!refusal.problems().isEmpty()) {
      error.getBody().setProperty("errors", refusal.problems());
    }
    refusal
        .retryAfter()
        .map(wait -> Math.max(1, wait.plusMillis(999).toSeconds()))
        .ifPresent(seconds -> error.getHeaders().set(HttpHeaders.RETRY_AFTER, seconds.toString()));
    return error;
  }

  public static ErrorResponse of(HttpStatus status, String detail) {
    ProblemDetail problem = ProblemDetail.forStatusAndDetail(status, detail);
    problem.setType(URI.create("urn:lopper:problem:" + typeOf(status.value())));
    return new ErrorResponseException(status, problem, null);
  }

  /** Answers at once with the document, or has the server forward to the error page. */
  public static void send(
      ErrorResponse error, HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    if (Requests.expectsPage(request)) {
      request.setAttribute(ATTRIBUTE, error);
      response.sendError(error.getStatusCode().value());
    } else {
      setStatusAndHeaders(error, response);
      response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
      response.getOutputStream().write(document(error, request));
    }
  }

  public static void setStatusAndHeaders(ErrorResponse error, HttpServletResponse response) {
    response.resetBuffer();
    response.setStatus(error.getStatusCode().value());
    error.getHeaders().forEach((name, all) -> response.setHeader(name, String.join(", ", all)));
  }

  public static byte[] document(ErrorResponse error, HttpServletRequest request) {
    // Not setInstance: the path of a malformed request is no valid URI.
    error.getBody().setProperty("instance", Requests.pathOf(request));
    return JSON.writeValueAsBytes(error.getBody());
  }

  private static String typeOf(int status) {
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
