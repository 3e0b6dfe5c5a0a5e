package dev.lopper.source;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** The fields that the JSON of any {@link SourceSettings} may have, stored or in the API. */
public record SourceJson(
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
  SourceSettings toSettings() {
    return type.isDatabase()
        ? new SourceSettings.Database(
            type,
            requireNonNull(host),
            requireNonNull(port),
            requireNonNull(database),
            requireNonNull(user),
            tls,
            caCertificate,
            clientCertificate)
        : new SourceSettings.Kafka(
            type,
            requireNonNull(bootstrapServers),
            saslMechanism,
            user,
            tls,
            caCertificate,
            clientCertificate);
  }
}
