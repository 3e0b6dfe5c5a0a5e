package dev.lopper.access.web;

import dev.lopper.access.Actor;
import dev.lopper.support.RefusedException;
import dev.lopper.support.web.Problems;
import dev.lopper.support.web.Requests;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.core.AuthenticationException;
import org.springframework.security.web.AuthenticationEntryPoint;
import org.springframework.security.web.access.AccessDeniedHandler;
import org.springframework.security.web.authentication.AuthenticationFailureHandler;
import org.springframework.security.web.csrf.CsrfException;
import org.springframework.stereotype.Component;

/** What a request gets when the security filters turn it away. */
@Component
class AccessDeniedReplies
    implements AuthenticationEntryPoint, AccessDeniedHandler, AuthenticationFailureHandler {

  @Override
  public void commence(
      HttpServletRequest request, HttpServletResponse response, AuthenticationException cause)
      throws IOException {
    if (Requests.isFromProgram(request)) {
      String message =
          BearerTokenFilter.tokenOf(request).isPresent()
              ? "The token is unknown, expired or revoked."
              : "Send an API token in the header 'Authorization: Bearer TOKEN'.";
      response.setHeader(HttpHeaders.WWW_AUTHENTICATE, "Bearer realm=\"Lopper\"");
      Problems.send(Problems.of(HttpStatus.UNAUTHORIZED, message), request, response);
    } else {
      toLogin(request, response, "");
    }
  }

  @Override
  public void handle(
      HttpServletRequest request, HttpServletResponse response, AccessDeniedException cause)
      throws IOException {
    if (!(cause instanceof CsrfException)) {
      Problems.send(
          Problems.of(HttpStatus.FORBIDDEN, "Your role may not do this."), request, response);
    } else if (Actor.current().isEmpty()) {
      toLogin(request, response, "?expired");
    } else {
      String message = "This form is out of date, so nothing was changed. Reload it and try again.";
      Problems.send(Problems.of(HttpStatus.FORBIDDEN, message), request, response);
    }
  }

  @Override
  public void onAuthenticationFailure(
      HttpServletRequest request, HttpServletResponse response, AuthenticationException failure)
      throws IOException {
    if (failure.getCause() instanceof RefusedException throttled) {
      Problems.send(Problems.of(throttled), request, response);
    } else {
      toLogin(request, response, "?error");
    }
  }

  private static void toLogin(
      HttpServletRequest request, HttpServletResponse response, String query) throws IOException {
    if (Requests.isFromHtmx(request)) {
      // htmx would follow a redirect, and put the sign-in page inside the current one.
      response.setHeader("HX-Redirect", request.getContextPath() + "/login?expired");
      response.setStatus(HttpStatus.UNAUTHORIZED.value());
    } else {
      response.sendRedirect(request.getContextPath() + "/login" + query);
    }
  }
}
