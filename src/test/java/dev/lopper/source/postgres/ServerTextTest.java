package dev.lopper.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class ServerTextTest {
  @Test
  void aCharacterWhoseSecondHalfLooksLikeAnUndefinedByteIsKept() {
    String rat = Character.toString(0x1F400);
    byte[] ratAndHalfAEuroSign = HexFormat.of().parseHex("f09f9080e282");

    String text = ServerText.of("SQL_ASCII").orElseThrow().decode(ratAndHalfAEuroSign, 0, 6);

    assertThat(ServerText.hasUndefinedBytes(rat)).isFalse();
    assertThat(ServerText.hasUndefinedBytes(text)).isTrue();
    assertThat(ServerText.spell(text, "\\x")).isEqualTo(rat + "\\xE2\\x82");
    assertThat(ServerText.unescape(ServerText.spell(text, "\0"))).isEqualTo(text);
  }
}
