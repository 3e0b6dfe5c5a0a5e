package dev.lopper.bigquery;

import com.google.cloud.NoCredentials;
import java.math.BigDecimal;

/** Opens a warehouse on a local server, with the client set up as in production. */
final class Loopback {
  private Loopback() {}

  static DestinationClient warehouse(String project, String location, String url) {
    Destination destination =
        new Destination(
            "test",
            project,
            location,
            null,
            null,
            null,
            Destination.Pricing.ON_DEMAND,
            BigDecimal.ONE,
            BigDecimal.ONE,
            false,
            0);
    return new DestinationClient(destination, url, NoCredentials.getInstance());
  }
}
