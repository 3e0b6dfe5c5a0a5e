package dev.lopper.source.kafka;

import dev.lopper.source.Credentials;
import dev.lopper.source.SourceException;
import dev.lopper.source.SourceSettings;
import dev.lopper.source.Tls;
import dev.lopper.source.TlsContexts;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import javax.net.ssl.SSLContext;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.config.SslConfigs;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.security.scram.ScramLoginModule;

/** The settings with which Kafka's clients encrypt and log in. */
record ClientSecurity(Map<String, Object> config, boolean encrypted) {

  /** If TLS is only preferred, this asks a broker whether it speaks it. */
  static ClientSecurity negotiate(SourceSettings.Kafka settings, Credentials credentials) {
    Map<String, Object> config = new HashMap<>();
    boolean encrypted = settings.tls() != Tls.DISABLE;
    if (encrypted) {
      SSLContext tls =
          TlsContexts.of(
              settings.tls().verifies(),
              settings.caCertificate(),
              settings.clientCertificate(),
              credentials.clientKey());
      encrypted = settings.tls() != Tls.PREFER || TlsProbe.speaksTls(settings.address(), tls);
      config.put(SslConfigs.SSL_ENGINE_FACTORY_CLASS_CONFIG, GivenTlsEngines.class);
      config.put(GivenTlsEngines.CONTEXT, tls);
      config.put(
          SslConfigs.SSL_ENDPOINT_IDENTIFICATION_ALGORITHM_CONFIG,
          settings.tls() == Tls.VERIFY_FULL ? "https" : "");
    }
    String mechanism = settings.saslMechanism();
    if (!encrypted && settings.tls() != Tls.DISABLE && "PLAIN".equals(mechanism)) {
      throw SourceException.passwordInClear("Kafka at " + settings.address());
    }
    if (mechanism != null) {
      Class<?> module = mechanism.equals("PLAIN") ? PlainLoginModule.class : ScramLoginModule.class;
      config.put(SaslConfigs.SASL_MECHANISM, mechanism);
      config.put(
          SaslConfigs.SASL_JAAS_CONFIG,
          new Password(
              "%s required username=%s password=%s;"
                  .formatted(
                      module.getName(),
                      quoted(Objects.requireNonNullElse(settings.user(), "")),
                      quoted(Objects.requireNonNullElse(credentials.password(), "")))));
    }
    config.put(
        CommonClientConfigs.SECURITY_PROTOCOL_CONFIG,
        (mechanism != null ? "SASL_" : "") + (encrypted ? "SSL" : "PLAINTEXT"));
    return new ClientSecurity(config, encrypted);
  }

  /** A login is configured as text, in which a password must not be able to name a module. */
  private static String quoted(String text) {
    return '"'
        + text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n").replace("\r", "\\r")
        + '"';
  }
}
