package dev.lopper.source.kafka;

import static dev.lopper.source.kafka.KafkaSource.awaitRows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Scratch;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

@Slow
class KafkaSecurityIT extends LopperIT {
  private final TestKafka kafka = TestKafka.shared();

  private Map<String, String> scram(String host, String tls, String authority) {
    Map<String, String> settings = new HashMap<>();
    settings.put("bootstrapServers", host + ":" + kafka.saslTlsPort);
    settings.put("saslMechanism", "SCRAM-SHA-512");
    settings.put("user", TestKafka.USER);
    settings.put("password", TestKafka.SCRAM_PASSWORD);
    settings.put("tls", tls);
    settings.put("caCertificate", authority);
    return settings;
  }

  private Map<String, String> plain(String password) {
    return Map.of(
        "bootstrapServers",
        "127.0.0.1:" + kafka.saslPort,
        "user",
        TestKafka.USER,
        "password",
        password,
        "tls",
        "DISABLE");
  }

  private String preflight(Map<String, String> settings) {
    try (KafkaSource source = new KafkaSource(api, settings)) {
      return source.preflight().text();
    }
  }

  @Test
  void rowsFlowOverScramAndVerifiedTls() {
    String topic = kafka.createTopic(1);
    kafka.send(KafkaIT.record(topic, 0, "c", 1, "new"));

    try (KafkaSource source =
        new KafkaSource(api, scram("localhost", "VERIFY_FULL", kafka.broker.certificate()))) {
      awaitRows(source.feed(new TestTable(api, bigQuery), topic), "id", List.of("1"));
    }
  }

  @Test
  void preferredTlsIsUsedExactlyWhereTheListenerSpeaksIt() {
    assertThat(preflight(scram("127.0.0.1", null, null)))
        .contains("is encrypted")
        .doesNotContain("ERROR");
    assertThat(preflight(Map.of("bootstrapServers", "127.0.0.1:" + kafka.plainPort)))
        .contains("is not encrypted")
        .doesNotContain("ERROR");
  }

  @Test
  void aPasswordIsSentInClearOnlyIfTlsIsDisabled() {
    Map<String, String> byDefault = new HashMap<>(plain(TestKafka.PASSWORD));
    byDefault.remove("tls");

    assertThat(preflight(byDefault)).contains("ERROR", "in clear", "DISABLE");
    assertThat(preflight(plain(TestKafka.PASSWORD)))
        .contains("not encrypted, nor is the password")
        .doesNotContain("ERROR");
  }

  @Test
  void aCertificateIsCheckedAsFarAsTheModeSays() {
    String authority = kafka.broker.certificate();

    assertThat(preflight(scram("127.0.0.1", "VERIFY_CA", authority))).doesNotContain("ERROR");
    assertThat(preflight(scram("127.0.0.1", "VERIFY_FULL", authority))).contains("TLS handshake");
    assertThat(preflight(scram("localhost", "VERIFY_CA", kafka.client.certificate())))
        .contains("TLS handshake");
  }

  @Test
  void aClientCertificateOpensAListenerThatDemandsOne() {
    String address = "localhost:" + kafka.mutualTlsPort;

    assertThat(
            preflight(
                Map.of(
                    "bootstrapServers", address,
                    "clientCertificate", kafka.client.certificate(),
                    "clientKey", kafka.client.key())))
        .contains("is encrypted")
        .doesNotContain("ERROR");
    assertThat(preflight(Map.of("bootstrapServers", address))).contains("ERROR");
  }

  @Test
  void aWrongPasswordOrAddressIsNamedAndThePasswordIsNot() {
    assertThat(preflight(plain("not-the-password")))
        .contains("refused the login")
        .doesNotContain("not-the-password");
    assertThat(preflight(Map.of("bootstrapServers", "127.0.0.1:" + Scratch.freePort())))
        .contains("cannot be reached");
  }
}
