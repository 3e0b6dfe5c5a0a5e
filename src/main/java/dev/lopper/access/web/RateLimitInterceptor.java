package dev.lopper.access.web;

import dev.lopper.access.Actor;
import dev.lopper.support.RateLimiter;
import dev.lopper.support.RefusedException;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.time.Duration;
import java.util.Locale;
import java.util.function.LongSupplier;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Limits how fast one token or user may ask this replica, before any of the body is read. */
@Component
class RateLimitInterceptor implements HandlerInterceptor, WebMvcConfigurer {
  private static final long BURST_SECONDS = 10;

  private final int perSecond;
  private final RateLimiter<String> limiter;

  @Autowired
  RateLimitInterceptor(@Value("${lopper.request-rate:2000}") int perSecond) {
    this(perSecond, System::nanoTime);
  }

  RateLimitInterceptor(int perSecond, LongSupplier nanos) {
    if (perSecond < 0) {
      throw new IllegalArgumentException(
          "LOPPER_REQUEST_RATE is a number of requests a second, or 0 for no limit.");
    }
    this.perSecond = perSecond;
    Duration spacing = perSecond == 0 ? Duration.ZERO : Duration.ofSeconds(1).dividedBy(perSecond);
    limiter = new RateLimiter<>(spacing, BURST_SECONDS * perSecond, nanos);
  }

  @Override
  public void addInterceptors(InterceptorRegistry registry) {
    registry.addInterceptor(this);
  }

  @Override
  public boolean preHandle(
      HttpServletRequest request, HttpServletResponse response, Object handler) {
    if (request.getDispatcherType() == DispatcherType.REQUEST) {
      Actor.current().ifPresent(this::checkRate);
    }
    return true;
  }

  void checkRate(Actor actor) {
    Duration wait = limiter.use(actor.kind() + " " + actor.name());
    if (!wait.isZero()) {
      throw RefusedException.tryLater(
          String.format(
              Locale.ROOT,
              "One token or user may send %,d requests a second. Slow down, or send larger batches.",
              perSecond),
          wait);
    }
  }
}
