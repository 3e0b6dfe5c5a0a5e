package dev.lopper.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatNoException;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class ConcurrencyLimiterTest {
  private final ConcurrencyLimiter turns = new ConcurrencyLimiter(1, Duration.ZERO);

  @Test
  void aRequestThatGetsNoTurnIsToldToComeBack() {
    try (ConcurrencyLimiter.Turn first = turns.ticket()) {
      first.take();
      first.take();
      for (int attempt = 0; attempt < 2; attempt++) {
        try (ConcurrencyLimiter.Turn other = turns.ticket()) {
          assertThatExceptionOfType(RefusedException.class)
              .isThrownBy(other::take)
              .satisfies(busy -> assertThat(busy.retryAfter()).isPresent());
        }
      }
    }

    assertThatNoException().isThrownBy(turns.ticket()::take);
  }
}
