package dev.lopper.source.postgres;

import dev.lopper.source.Credentials;
import dev.lopper.source.Source;
import dev.lopper.source.SourceException;
import dev.lopper.source.SourceSettings;
import dev.lopper.source.Sources;
import dev.lopper.source.Tls;
import java.util.Locale;
import java.util.Objects;
import java.util.Properties;
import org.postgresql.util.PSQLException;
import org.postgresql.util.PSQLState;
import org.springframework.stereotype.Component;

/** Connects to the databases of sources. */
@Component
class SourceConnections {
  private static final String REQUIRE_AUTH = "requireAuth";

  private final Sources sources;

  SourceConnections(Sources sources) {
    this.sources = sources;
  }

  SourceConnection open(Source source) {
    return connect(source, propertiesOf(source));
  }

  /** A connection that can also {@link SourceConnection#decode} a slot. */
  SourceConnection openForReplication(Source source) {
    Properties properties = propertiesOf(source);
    properties.put("replication", "database");
    properties.put(SourceConnection.ENCODING_CHANGES, "true");
    properties.put("preferQueryMode", "simple");
    properties.put("assumeMinServerVersion", "13");
    return connect(source, properties);
  }

  /** For Debezium: those under which Lopper's own connection succeeds. */
  Properties driverProperties(Source source) {
    Properties properties = propertiesOf(source);
    if (source.settings().tls() == Tls.PREFER) {
      connect(source, properties).close();
    }
    return properties;
  }

  /**
   * The driver can refuse a cleartext password, but not only where TLS is off. So a server that
   * asks for one is tried again with TLS required, and the properties are left so.
   */
  private static SourceConnection connect(Source source, Properties properties) {
    SourceSettings.Database settings = source.asDatabase();
    try {
      return SourceConnection.open(settings, properties);
    } catch (SourceException failure) {
      if (!properties.containsKey(REQUIRE_AUTH) || !rejected(failure)) {
        throw failure;
      }
    }
    properties.remove(REQUIRE_AUTH);
    properties.put("sslmode", "require");
    try {
      return SourceConnection.open(settings, properties);
    } catch (SourceException failure) {
      throw rejected(failure)
          ? SourceException.passwordInClear("PostgreSQL at " + settings.address())
          : failure;
    }
  }

  /** Whether the driver, and not the server, broke off because of what the server offered. */
  private static boolean rejected(SourceException failure) {
    return failure.getCause() instanceof PSQLException e
        && e.getServerErrorMessage() == null
        && PSQLState.CONNECTION_REJECTED.getState().equals(e.getSQLState())
        && String.valueOf(e.getMessage()).matches("(?is).*(authentication method|SSL).*");
  }

  private Properties propertiesOf(Source source) {
    SourceSettings.Database settings = source.asDatabase();
    Credentials credentials = sources.credentials(source);
    Properties properties = new Properties();
    properties.put("user", settings.user());
    // Given none, the driver would look for one in this machine's files.
    properties.put("password", Objects.requireNonNullElse(credentials.password(), ""));
    properties.put("connectTimeout", "10");
    properties.put("tcpKeepAlive", "true");
    properties.put("sslmode", settings.tls().name().toLowerCase(Locale.ROOT).replace('_', '-'));
    if (settings.tls() == Tls.PREFER) {
      properties.put(REQUIRE_AUTH, "!password");
    }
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
