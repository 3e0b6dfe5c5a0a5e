package dev.lopper.support.web;

import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Objects;
import java.util.stream.Stream;

/** Tells a program's request from a browser's. */
public final class Requests {
  private Requests() {}

  public static boolean isFromProgram(HttpServletRequest request) {
    String path = pathOf(request).substring(request.getContextPath().length()) + "/";
    return Stream.of("/api/", "/actuator/", "/v3/api-docs").anyMatch(path::startsWith);
  }

  public static boolean isFromHtmx(HttpServletRequest request) {
    return request.getHeader("HX-Request") != null;
  }

  /** Whether an error is answered with a page, and not with a problem document. */
  public static boolean expectsPage(HttpServletRequest request) {
    return !isFromProgram(request) && !isFromHtmx(request);
  }

  /** The path that was asked for, also after a forward to the error page. */
  static String pathOf(HttpServletRequest request) {
    return request.getAttribute(RequestDispatcher.ERROR_REQUEST_URI) instanceof String original
        ? original
        : Objects.requireNonNullElse(request.getRequestURI(), "");
  }
}
