package dev.lopper.support.web;

import io.swagger.v3.oas.annotations.Hidden;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.servlet.ModelAndView;

/** Answers for every handler that throws. */
@Hidden
@ControllerAdvice
class FailureAdvice {
  private final ErrorReplies errors;

  FailureAdvice(ErrorReplies errors) {
    this.errors = errors;
  }

  @ExceptionHandler
  ModelAndView answer(Exception failure, HttpServletRequest request, HttpServletResponse response)
      throws Exception {
    if (response.isCommitted()) {
      // Only a broken connection can still tell the client that the reply is incomplete.
      throw failure;
    }
    if (failure instanceof ErrorResponse standard) {
      copyHeaders(standard, response);
    }
    return errors.reply(request, response, Failures.explain(failure));
  }

  private static void copyHeaders(ErrorResponse from, HttpServletResponse to) {
    from.getHeaders().forEach((name, values) -> to.setHeader(name, String.join(", ", values)));
  }
}
