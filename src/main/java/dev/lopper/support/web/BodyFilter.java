package dev.lopper.support.web;

import dev.lopper.support.ConcurrencyLimiter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.regex.Pattern;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;

/** Decides how, and when, a request's body is read. Runs before any filter looks at parameters. */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE + 10)
class BodyFilter extends OncePerRequestFilter {
  /** Pushed changes can be far larger than settings, so their route reads the stream itself. */
  private static final Pattern STREAMED = Pattern.compile("/api/v1/tables/[^/]+/changes");

  private final ConcurrencyLimiter largeSettings = ConcurrencyLimiter.oneForEach(400);

  // Apart from the others, since a form is read before anyone knows who sent it.
  private final ConcurrencyLimiter largeForms = ConcurrencyLimiter.oneForEach(200);

  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws ServletException, IOException {
    String path = request.getServletPath();
    if (STREAMED.matcher(path).matches()) {
      chain.doFilter(new QueryOnlyRequest(request), response);
    } else if (path.startsWith("/api/")) {
      try (ConcurrencyLimiter.Turn turn = largeSettings.ticket()) {
        chain.doFilter(new JsonRequest(request, turn::take), response);
      }
    } else {
      try (ConcurrencyLimiter.Turn turn = largeForms.ticket()) {
        if (request.getContentLengthLong() > BodyText.SMALL_BYTES
            || request.getHeader(HttpHeaders.TRANSFER_ENCODING) != null) {
          turn.take();
        }
        chain.doFilter(request, response);
      }
    }
  }
}
