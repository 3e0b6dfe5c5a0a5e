package dev.lopper.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatNoException;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class ConcurrencyLimiterTest {
  private final ConcurrencyLimiter limiter = new ConcurrencyLimiter(1, Duration.ZERO);

  @Test
  void aRequestThatGetsNoPermitIsToldToRetry() {
    try (ConcurrencyLimiter.Permit first = limiter.permit()) {
      first.acquire();
      first.acquire();
      for (int attempt = 0; attempt < 2; attempt++) {
        try (ConcurrencyLimiter.Permit other = limiter.permit()) {
          assertThatExceptionOfType(RefusedException.class)
              .isThrownBy(other::acquire)
              .satisfies(busy -> assertThat(busy.retryAfter()).isPresent());
        }
      }
    }

    assertThatNoException().isThrownBy(limiter.permit()::acquire);
  }
}
