package dev.lopper.access.web;

import dev.lopper.access.Actor;
import dev.lopper.access.Logins;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpSession;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.springframework.web.filter.OncePerRequestFilter;

/** Ends a session that is too old, or whose user has been removed or changed. */
final class SessionCheckFilter extends OncePerRequestFilter {
  /** An open page keeps its session busy, and only a new sign-in asks the provider for the role. */
  private static final Duration LONGEST_SESSION = Duration.ofHours(24);

  private final Logins logins;
  private final Clock clock;

  SessionCheckFilter(Logins logins, Clock clock) {
    this.logins = logins;
    this.clock = clock;
  }

  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws ServletException, IOException {
    Optional<Actor> actor = Actor.current();
    HttpSession session = request.getSession(false);
    if (actor.isPresent()
        && session != null
        && (isTooOld(session) || !logins.isSessionValid(actor.get()))) {
      Sessions.end(request);
    }
    chain.doFilter(request, response);
  }

  private boolean isTooOld(HttpSession session) {
    Instant start = Instant.ofEpochMilli(session.getCreationTime());
    return start.plus(LONGEST_SESSION).isBefore(clock.instant());
  }
}
