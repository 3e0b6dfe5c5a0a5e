package dev.lopper.monitoring.incident;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Posts JSON to the operator's URL. That usually holds a secret, so it is never shown. */
final class Webhook {
  private static final Logger LOG = LoggerFactory.getLogger(Webhook.class);
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  /** These are about the one message, which must not hold up the rest. */
  private static final Set<Integer> REFUSED_FOR_GOOD = Set.of(400, 413, 422);

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(TIMEOUT).build();
  private final HttpRequest.Builder request;

  Webhook(String url) {
    try {
      URI address = URI.create(url.strip());
      if (address.getUserInfo() != null) {
        throw new IllegalArgumentException("The client would leave the login out");
      }
      request =
          HttpRequest.newBuilder(address)
              .timeout(TIMEOUT)
              .header("Content-Type", "application/json");
    } catch (IllegalArgumentException quotesTheUrl) {
      throw new IllegalArgumentException(
          "LOPPER_WEBHOOK_URL must be an http:// or https:// address, without a user or password.");
    }
  }

  /** Posts a message, and says whether it is done with; if not, it should be sent again. */
  boolean settles(String json) {
    try {
      HttpResponse<InputStream> reply =
          http.send(
              request.copy().POST(BodyPublishers.ofString(json)).build(),
              BodyHandlers.ofInputStream());
      // The timeout ends with the headers, so the body is not waited for.
      reply.body().close();
      return settledBy(reply.statusCode());
    } catch (IOException e) {
      LOG.warn("Cannot reach the webhook ({}); will try again", e.getClass().getSimpleName());
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private static boolean settledBy(int status) {
    if (status / 100 == 2) {
      return true;
    }
    if (REFUSED_FOR_GOOD.contains(status)) {
      LOG.error("The webhook refused a message with status {}; it is dropped", status);
      return true;
    }
    LOG.warn("The webhook answered with status {}; will try again", status);
    return false;
  }
}
