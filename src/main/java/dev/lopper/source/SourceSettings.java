package dev.lopper.source;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a source, checked and without its secrets. What its type does not use is null.
 *
 * @param saslMechanism PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512; set exactly if Kafka has a user
 * @param caCertificate PEM; without it, the JVM's own authorities are trusted
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record SourceSettings(
    SourceType type,
    @Nullable String host,
    @Nullable Integer port,
    @Nullable String database,
    @Nullable String bootstrapServers,
    @Nullable String saslMechanism,
    @Nullable String user,
    Tls tls,
    @Nullable String caCertificate,
    @Nullable String clientCertificate) {

  /** Where it is, for people. */
  public String address() {
    return type.isDatabase()
        ? host + ":" + port + "/" + database
        : String.valueOf(bootstrapServers);
  }
}
