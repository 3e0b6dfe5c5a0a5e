package dev.lopper.web.error;

import dev.lopper.support.web.Problems;
import dev.lopper.support.web.Requests;
import io.swagger.v3.oas.annotations.Hidden;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Map;
import org.apache.catalina.core.StandardHost;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.boot.webmvc.error.ErrorController;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Controller;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.servlet.ModelAndView;

/**
 * Answers every failure: with a page for people, and otherwise with a problem document. Spring's
 * ResponseEntityExceptionHandler cannot render a page, and quotes what it could not parse.
 */
@Hidden
@Controller
@ControllerAdvice
class ErrorHandler implements ErrorController {

  @ExceptionHandler
  ModelAndView inHandler(
      Exception failure, HttpServletRequest request, HttpServletResponse response)
      throws Exception {
    if (response.isCommitted()) {
      // Only a broken connection can still tell the client that the reply is incomplete.
      throw failure;
    }
    return reply(Failures.explain(failure), request, response);
  }

  /** The failure was in a filter, a view or the server. */
  @RequestMapping("/error")
  ModelAndView outsideHandler(HttpServletRequest request, HttpServletResponse response) {
    return reply(errorOf(request), request, response);
  }

  private static ErrorResponse errorOf(HttpServletRequest request) {
    if (request.getAttribute(Problems.ATTRIBUTE) instanceof ErrorResponse error) {
      return error;
    }
    if (request.getAttribute(RequestDispatcher.ERROR_EXCEPTION) instanceof Throwable failure) {
      return Failures.explain(failure);
    }
    return Failures.ofStatus(
        request.getAttribute(RequestDispatcher.ERROR_STATUS_CODE) instanceof Integer status
            ? status
            : 404);
  }

  private static ModelAndView reply(
      ErrorResponse error, HttpServletRequest request, HttpServletResponse response) {
    Problems.setStatusAndHeaders(error, response);
    return Requests.expectsPage(request)
        ? new ModelAndView("error", Map.of("problem", error.getBody()))
        : new ModelAndView((model, in, out) -> Problems.send(error, in, out));
  }

  @Bean
  static WebServerFactoryCustomizer<TomcatServletWebServerFactory> installProblemValve() {
    return factory ->
        factory.addContextCustomizers(
            context ->
                ((StandardHost) context.getParent())
                    .setErrorReportValveClass(ProblemValve.class.getName()));
  }
}
