package dev.lopper.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import org.junit.jupiter.api.Test;

class StoredJsonTest {
  record Price(String format, BigDecimal amount) {}

  @Test
  void aValueIsStoredWithItsFormatAndComesBackExactly() {
    Price price = new Price("plain", new BigDecimal("0.10000000000000000000000001"));
    String stored = StoredJson.write(price);
    assertThat(stored)
        .isEqualTo(
            "{\"format\":1,\"value\":{\"format\":\"plain\",\"amount\":0.10000000000000000000000001}}");
    assertThat(StoredJson.read(stored, Price.class)).isEqualTo(price);
    assertThat(StoredJson.read(StoredJson.write(true), Boolean.class)).isTrue();
    assertThat(StoredJson.read("[]", String[].class)).isEmpty();
  }

  @Test
  void aFieldThatALaterReleaseAddedIsIgnored() {
    String stored = "{\"value\": {\"format\": \"a\", \"amount\": 1, \"tax\": 2}, \"format\": 1}";
    assertThat(StoredJson.read(stored, Price.class)).isEqualTo(new Price("a", BigDecimal.ONE));
  }

  @Test
  void aLaterFormatIsRefusedAndNotMisread() {
    assertThatThrownBy(() -> StoredJson.read("{\"format\":2,\"value\":[1]}", Price.class))
        .isInstanceOf(NewerFormatException.class)
        .hasMessageContainingAll("Price has format 2", "newer Lopper");
  }
}
