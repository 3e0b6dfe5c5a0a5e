package dev.lopper.bigquery;

import com.google.auth.Credentials;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.auth.oauth2.ServiceAccountCredentials;
import com.google.cloud.NoCredentials;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Service;

/** Connects to destinations, with one client for each until its settings change. */
@Service
public class DestinationClients {

  private final Destinations destinations;
  private final String sandboxUrl;
  private final String bigQueryUrl;
  private final Map<String, DestinationClient> open = new ConcurrentHashMap<>();

  DestinationClients(
      Destinations destinations,
      @Value("${lopper.sandbox-url:}") String sandboxUrl,
      @Value("${lopper.bigquery-url:https://bigquery.googleapis.com}") String bigQueryUrl) {
    this.destinations = destinations;
    this.sandboxUrl = sandboxUrl.strip();
    this.bigQueryUrl = bigQueryUrl.strip();
  }

  /** Throws {@link BigQueryFailureException} if the destination has no credentials to use. */
  public DestinationClient open(String destinationName) {
    Destination destination = destinations.get(destinationName);
    DestinationClient known = open.get(destinationName);
    if (known != null && known.destination().equals(destination)) {
      return known;
    }
    DestinationClient fresh =
        new DestinationClient(
            destination,
            destination.modelled() ? sandboxUrl : bigQueryUrl,
            credentials(destination));
    open.put(destinationName, fresh);
    return fresh;
  }

  private Credentials credentials(Destination destination) {
    if (destination.modelled()) {
      if (sandboxUrl.isEmpty()) {
        throw new BigQueryFailureException(
            FailureKind.UNAVAILABLE, "No sandbox is running. Set LOPPER_SANDBOX_URL.");
      }
      return NoCredentials.getInstance();
    }
    Optional<String> key = destinations.key(destination.name());
    try {
      return key.isPresent() ? read(key.get()) : GoogleCredentials.getApplicationDefault();
    } catch (IOException e) {
      throw new BigQueryFailureException(
          FailureKind.CREDENTIALS,
          "The destination has no key, and no default credentials were found.");
    }
  }

  static Optional<String> serviceAccountIn(String key) {
    try {
      return Optional.of(read(key).getClientEmail());
    } catch (IOException | RuntimeException e) {
      // The parser's message could quote the key.
      return Optional.empty();
    }
  }

  // Other kinds of credential file can name programs to run, so only this kind is read.
  private static ServiceAccountCredentials read(String key) throws IOException {
    return ServiceAccountCredentials.fromStream(
        new ByteArrayInputStream(key.getBytes(StandardCharsets.UTF_8)));
  }
}
