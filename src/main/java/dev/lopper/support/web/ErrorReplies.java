package dev.lopper.support.web;

import dev.lopper.support.RefusedException;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Component;
import org.springframework.web.servlet.ModelAndView;
import tools.jackson.databind.json.JsonMapper;

/** Answers with a refusal: a problem document for programs and htmx, a page for people. */
@Component
public class ErrorReplies {
  static final String REFUSAL_ATTRIBUTE = RefusedException.class.getName();

  private static final Duration OUTAGE_WAIT = Duration.ofSeconds(5);

  private final JsonMapper json;

  ErrorReplies(JsonMapper json) {
    this.json = json;
  }

  public static boolean isFromProgram(HttpServletRequest request) {
    String path = pathOf(request).substring(request.getContextPath().length()) + "/";
    return Stream.of("/api/", "/actuator/", "/v3/api-docs").anyMatch(path::startsWith);
  }

  public static boolean isFromHtmx(HttpServletRequest request) {
    return request.getHeader("HX-Request") != null;
  }

  /** For filters, which cannot render a page themselves. */
  public void send(
      HttpServletRequest request, HttpServletResponse response, RefusedException refusal)
      throws IOException {
    if (wantsDocument(request)) {
      write(begin(request, response, refusal), response);
    } else {
      request.setAttribute(REFUSAL_ATTRIBUTE, refusal);
      response.sendError(refusal.status().value());
    }
  }

  ModelAndView reply(
      HttpServletRequest request, HttpServletResponse response, RefusedException refusal) {
    Problem problem = begin(request, response, refusal);
    return wantsDocument(request)
        ? new ModelAndView((model, in, out) -> write(problem, out))
        : new ModelAndView("error", Map.of("problem", problem));
  }

  private static Problem begin(
      HttpServletRequest request, HttpServletResponse response, RefusedException refusal) {
    response.resetBuffer();
    response.setStatus(refusal.status().value());
    refusal
        .retryAfter()
        .or(() -> Optional.of(OUTAGE_WAIT).filter(wait -> refusal.status().value() == 503))
        .ifPresent(wait -> response.setHeader(HttpHeaders.RETRY_AFTER, wholeSeconds(wait)));
    return Problem.of(refusal, pathOf(request));
  }

  private void write(Problem problem, HttpServletResponse response) throws IOException {
    response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
    response.getOutputStream().write(json.writeValueAsBytes(problem));
  }

  private static boolean wantsDocument(HttpServletRequest request) {
    return isFromProgram(request) || isFromHtmx(request);
  }

  private static String pathOf(HttpServletRequest request) {
    return request.getAttribute(RequestDispatcher.ERROR_REQUEST_URI) instanceof String original
        ? original
        : request.getRequestURI();
  }

  private static String wholeSeconds(Duration wait) {
    return Long.toString(Math.max(1, wait.plusMillis(999).toSeconds()));
  }
}
