package dev.lopper.benchmark.real;

import com.google.auth.oauth2.GoogleCredentials;
import com.google.auth.oauth2.ServiceAccountCredentials;
import dev.lopper.benchmark.rig.Project;
import dev.lopper.testing.Scratch;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A user's destination, written as the body of {@code PUT /destinations/{name}}. */
public record RealDestination(String json, Project project, double pricePerTib) {
  private static final double TIB = 1L << 40;
  private static final double DEFAULT_PRICE = 6.25;
  private static final String SCOPE = "https://www.googleapis.com/auth/bigquery";

  /** Throws {@link IllegalArgumentException}, with words for the user. */
  public static RealDestination read(String json, String url) {
    JsonNode settings;
    try {
      settings = JsonMapper.shared().readTree(json);
    } catch (JacksonException e) {
      // The parser's message could quote the key.
      throw new IllegalArgumentException("The destination is not valid JSON.");
    }
    String id = settings.path("project").asString("");
    String location = settings.path("location").asString("");
    double price = settings.path("pricePerTib").asDouble(DEFAULT_PRICE);
    if (id.isBlank() || location.isBlank() || price <= 0) {
      throw new IllegalArgumentException(
          "The destination needs a project and a location, and any pricePerTib must be above 0.");
    }
    String pricing = settings.path("pricing").asString("ON_DEMAND").toUpperCase(Locale.ROOT);
    if (!pricing.equals("ON_DEMAND")) {
      throw new IllegalArgumentException("Only on-demand pricing lets a cap be kept.");
    }
    String payer =
        settings.hasNonNull("billingProject") ? settings.get("billingProject").asString() : id;
    GoogleCredentials credentials = credentials(settings.path("serviceAccountKey"));
    Project project =
        new Project(
            Scratch.uniqueName(), id, payer, location, url, credentials.createScoped(SCOPE));
    return new RealDestination(json, project, price);
  }

  double dollars(long bytes) {
    return bytes / TIB * pricePerTib;
  }

  long bytes(double dollars) {
    return (long) (dollars / pricePerTib * TIB);
  }

  @Override
  public String toString() {
    return project.toString();
  }

  private static GoogleCredentials credentials(JsonNode key) {
    boolean given = !key.isMissingNode() && !key.isNull();
    byte[] text =
        (key.isString() ? key.asString() : key.toString()).getBytes(StandardCharsets.UTF_8);
    try {
      return given
          ? ServiceAccountCredentials.fromStream(new ByteArrayInputStream(text))
          : GoogleCredentials.getApplicationDefault();
    } catch (IOException | RuntimeException e) {
      throw new IllegalArgumentException(
          given
              ? "serviceAccountKey is not a service account's key."
              : "The destination has no serviceAccountKey, and there are no default credentials.");
    }
  }
}
