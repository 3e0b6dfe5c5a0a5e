package dev.lopper.access.web;

import dev.lopper.access.Actor;
import dev.lopper.support.RefusedException;
import dev.lopper.support.web.ErrorReplies;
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
  private final ErrorReplies errors;

  AccessDeniedReplies(ErrorReplies errors) {
    this.errors = errors;
  }

  @Override
  public void commence(
      HttpServletRequest request, HttpServletResponse response, AuthenticationException cause)
      throws IOException {
    if (ErrorReplies.isFromProgram(request)) {
      String message =
          BearerTokenFilter.tokenOf(request).isPresent()
              ? "The token is unknown, expired or revoked."
              : "Send an API token in the header 'Authorization: Bearer TOKEN'.";
      response.setHeader(HttpHeaders.WWW_AUTHENTICATE, "Bearer realm=\"Lopper\"");
      errors.send(request, response, RefusedException.of(HttpStatus.UNAUTHORIZED, message));
    } else {
      toLogin(request, response, "");
    }
  }

  @Override
  public void handle(
      HttpServletRequest request, HttpServletResponse response, AccessDeniedException cause)
      throws IOException {
    if (!(cause instanceof CsrfException)) {
      errors.send(
          request,
          response,
          RefusedException.of(HttpStatus.FORBIDDEN, "Your role may not do this."));
    } else if (Actor.current().isEmpty()) {
      toLogin(request, response, "?expired");
    } else {
      String message = "This form is out of date, so nothing was changed. Reload it and try again.";
      errors.send(request, response, RefusedException.of(HttpStatus.FORBIDDEN, message));
    }
  }

  @Override
  public void onAuthenticationFailure(
      HttpServletRequest request, HttpServletResponse response, AuthenticationException failure)
      throws IOException {
    if (failure.getCause() instanceof RefusedException throttled) {
      errors.send(request, response, throttled);
    } else {
      toLogin(request, response, "?error");
    }
  }

  private static void toLogin(
      HttpServletRequest request, HttpServletResponse response, String query) throws IOException {
    if (ErrorReplies.isFromHtmx(request)) {
      // htmx would follow a redirect, and put the sign-in page inside the current one.
      response.setHeader("HX-Redirect", request.getContextPath() + "/login?expired");
      response.setStatus(HttpStatus.UNAUTHORIZED.value());
    } else {
      response.sendRedirect(request.getContextPath() + "/login" + query);
    }
  }
}
