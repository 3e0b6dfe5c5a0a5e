package dev.lopper.access.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lopper.access.Actor;
import dev.lopper.access.Role;
import dev.lopper.support.RefusedException;
import dev.lopper.support.web.Problems;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RateLimitInterceptorTest {
  private static final Actor TOKEN = new Actor(Actor.Kind.TOKEN, "a", Role.ADMIN, List.of(), "");
  private static final Actor USER =
      new Actor(Actor.Kind.LOCAL_USER, "a", Role.ADMIN, List.of(), "");

  private long nanos = Long.MAX_VALUE - 5;
  private RateLimitInterceptor guard = new RateLimitInterceptor(5, () -> nanos);

  private RefusedException ask(Actor actor) {
    return catchThrowableOfType(RefusedException.class, () -> guard.checkRate(actor));
  }

  private long allowedOfAThousand(Actor actor) {
    return IntStream.range(0, 1000).filter(attempt -> ask(actor) == null).count();
  }

  @Test
  void aTenSecondBurstIsAllowedAndThenTheSteadyRate() {
    assertThat(allowedOfAThousand(TOKEN)).isEqualTo(50);
    nanos += Duration.ofSeconds(2).toNanos();
    assertThat(allowedOfAThousand(TOKEN)).isEqualTo(10);
    nanos += Duration.ofHours(1).toNanos();
    assertThat(allowedOfAThousand(TOKEN)).isEqualTo(50);
  }

  @Test
  void aRefusalSaysHowLongToWaitAndAffectsNoOtherCaller() {
    allowedOfAThousand(TOKEN);
    RefusedException refusal = ask(TOKEN);

    assertThat(Problems.statusOf(refusal).value()).isEqualTo(429);
    assertThat(refusal.detail()).contains("5 requests a second");
    assertThat(refusal.retryAfter()).hasValue(Duration.ofMillis(200));
    assertThat(allowedOfAThousand(USER)).isEqualTo(50);
  }

  @Test
  void zeroIsNoLimitAndANegativeRateIsRefused() {
    guard = new RateLimitInterceptor(0, () -> nanos);

    assertThat(allowedOfAThousand(TOKEN)).isEqualTo(1000);
    assertThatThrownBy(() -> new RateLimitInterceptor(-1))
        .hasMessageContaining("LOPPER_REQUEST_RATE");
  }
}
