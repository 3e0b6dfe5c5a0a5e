package dev.lopper.support.web;

import dev.lopper.support.RefusedException;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.springframework.boot.webmvc.error.ErrorController;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.servlet.ModelAndView;

/** Answers for failures that happen outside a handler: in a filter, a view or the server. */
@Controller
class ErrorPage implements ErrorController {
  private final ErrorReplies errors;

  ErrorPage(ErrorReplies errors) {
    this.errors = errors;
  }

  @RequestMapping("/error")
  ModelAndView show(HttpServletRequest request, HttpServletResponse response) {
    return errors.reply(request, response, refusalOf(request));
  }

  private static RefusedException refusalOf(HttpServletRequest request) {
    if (request.getAttribute(ErrorReplies.REFUSAL_ATTRIBUTE) instanceof RefusedException refusal) {
      return refusal;
    }
    if (request.getAttribute(RequestDispatcher.ERROR_EXCEPTION) instanceof Throwable failure) {
      return Failures.explain(failure);
    }
    return Failures.ofStatus(
        request.getAttribute(RequestDispatcher.ERROR_STATUS_CODE) instanceof Integer status
            ? status
            : 404);
  }
}
