package dev.lopper.web.request;

import dev.lopper.support.ConcurrencyLimiter;
import dev.lopper.support.web.SentBody;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;

/** Decides how, and when, a request's body is read. Runs before any filter looks at parameters. */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE + 10)
class BodyFilter extends OncePerRequestFilter {
  private final ConcurrencyLimiter largeSettings = ConcurrencyLimiter.oneForEach(400);

  // Apart from the others, since a form is read before anyone knows who sent it.
  private final ConcurrencyLimiter largeForms = ConcurrencyLimiter.oneForEach(200);

  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws ServletException, IOException {
    boolean api = request.getServletPath().startsWith("/api/");
    try (ConcurrencyLimiter.Permit permit = (api ? largeSettings : largeForms).permit()) {
      if (!api && mayBeLarge(request)) {
        permit.acquire();
      }
      chain.doFilter(api ? new ApiRequest(request, permit::acquire) : request, response);
    }
  }

  private static boolean mayBeLarge(HttpServletRequest request) {
    return request.getContentLengthLong() > SentBody.SMALL_BYTES
        || request.getHeader(HttpHeaders.TRANSFER_ENCODING) != null;
  }
}
