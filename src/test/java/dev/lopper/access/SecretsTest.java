package dev.lopper.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class SecretsTest {
  private static final String KEY = "the first key of this test";
  private static final Secrets SECRETS = new Secrets(KEY, List.of());

  @Test
  void sealedTextHidesTheSecretAndDiffersEachTime() {
    String sealed = SECRETS.seal("pässword:1");

    assertThat(sealed).startsWith("v1:").doesNotContain("ssword");
    assertThat(SECRETS.seal("pässword:1")).isNotEqualTo(sealed);
    assertThat(SECRETS.open(sealed)).isEqualTo("pässword:1");
    assertThat(SECRETS.open(SECRETS.seal(""))).isEmpty();
  }

  @Test
  void anOldKeyStillOpensWhatItSealedButSealsNoMore() {
    Secrets rotated = new Secrets("the second key of this test", List.of(KEY + "\n"));

    assertThat(rotated.open(SECRETS.seal("secret"))).isEqualTo("secret");
    assertThatThrownBy(() -> SECRETS.open(rotated.seal("secret")))
        .hasMessageContaining("LOPPER_ENCRYPTION_OLD_KEYS");
  }

  @Test
  void damagedTextIsRefused() {
    String sealed = SECRETS.seal("secret");
    String other = SECRETS.seal("secret");
    String spliced =
        sealed.substring(0, sealed.lastIndexOf(':')) + other.substring(other.lastIndexOf(':'));

    assertThatThrownBy(() -> SECRETS.open(spliced)).hasMessageContaining("damaged");
    assertThatThrownBy(() -> SECRETS.open("secret")).hasMessageContaining("damaged");
  }

  @Test
  void aShortKeyIsRefusedWithoutBeingShown() {
    assertThatThrownBy(() -> new Secrets("hunter2", List.of()))
        .hasMessageContaining("LOPPER_ENCRYPTION_KEY")
        .hasMessageNotContaining("hunter2");
  }
}
