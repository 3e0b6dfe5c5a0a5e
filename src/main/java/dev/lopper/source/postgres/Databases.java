package dev.lopper.source.postgres;

import dev.lopper.source.Credentials;
import dev.lopper.source.Source;
import dev.lopper.source.SourceSettings;
import dev.lopper.source.Sources;
import java.util.Locale;
import java.util.Objects;
import java.util.Properties;
import org.springframework.stereotype.Component;

/** Connects to the databases of sources. */
@Component
class Databases {
  private final Sources sources;

  Databases(Sources sources) {
    this.sources = sources;
  }

  Database open(Source source) {
    return Database.open(source.settings(), driverProperties(source));
  }

  /** A connection that can also {@link Database#decode} a slot. */
  Database openForReplication(Source source) {
    Properties properties = driverProperties(source);
    properties.put("replication", "database");
    properties.put("preferQueryMode", "simple");
    properties.put("assumeMinServerVersion", "13");
    return Database.open(source.settings(), properties);
  }

  /** The same for Lopper's own connections and for Debezium's. */
  Properties driverProperties(Source source) {
    SourceSettings settings = source.settings();
    Credentials credentials = sources.credentials(source);
    Properties properties = new Properties();
    properties.put("user", Objects.requireNonNull(settings.user()));
    // Given none, the driver would look for one in this machine's files.
    properties.put("password", Objects.requireNonNullElse(credentials.password(), ""));
    properties.put("connectTimeout", "10");
    properties.put("tcpKeepAlive", "true");
    properties.put("sslmode", settings.tls().name().toLowerCase(Locale.ROOT).replace('_', '-'));
    properties.put("sslfactory", PemSocketFactory.class.getName());
    if (settings.caCertificate() != null) {
      properties.put(PemSocketFactory.AUTHORITY, settings.caCertificate());
    }
    if (settings.clientCertificate() != null && credentials.clientKey() != null) {
      properties.put(PemSocketFactory.CERTIFICATE, settings.clientCertificate());
      properties.put(PemSocketFactory.KEY, credentials.clientKey());
    }
    return properties;
  }
}
