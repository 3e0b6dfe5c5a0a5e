package dev.lopper.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Map;
import java.util.TreeMap;

/**
 * An immutable HTTP client for one Lopper. Paths start at the server's root, bodies are JSON unless
 * a Content-Type says otherwise, and redirects are not followed.
 */
public final class Api {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final String url;
  private final HttpClient http;
  private final Map<String, String> headers;

  public Api(String url) {
    this(url, HTTP);
  }

  public Api(String url, HttpClient http) {
    this(url, http, Map.of());
  }

  private Api(String url, HttpClient http, Map<String, String> headers) {
    this.url = url;
    this.http = http;
    this.headers = headers;
  }

  public String url() {
    return url;
  }

  /** A client that also sends this header, or with a null value no longer sends it. */
  public Api withHeader(String name, String value) {
    Map<String, String> changed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    changed.putAll(headers);
    changed.compute(name, (unused, old) -> value);
    return new Api(url, http, changed);
  }

  public Api withToken(String token) {
    return withHeader("Authorization", "Bearer " + token);
  }

  /** Has this client, an admin, make a token, and gives a client that uses it. */
  public Api withNewToken(String role) {
    String request = "{\"name\": \"%s\", \"role\": \"%s\"}".formatted(Scratch.uniqueName(), role);
    return withToken(post("/api/v1/tokens", request).expect(201).json().get("token").asString());
  }

  public Api anonymous() {
    return withHeader("Authorization", null);
  }

  public Reply get(String path) {
    return send("GET", path, BodyPublishers.noBody());
  }

  public Reply put(String path, String body) {
    return send("PUT", path, BodyPublishers.ofString(body));
  }

  public Reply post(String path, String body) {
    return send("POST", path, BodyPublishers.ofString(body));
  }

  public Reply post(String path) {
    return send("POST", path, BodyPublishers.noBody());
  }

  public Reply delete(String path) {
    return send("DELETE", path, BodyPublishers.noBody());
  }

  /** Throws {@link UncheckedIOException} if the server does not answer. */
  public Reply send(String method, String path, BodyPublisher body) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url + path)).method(method, body).timeout(Timeouts.WAIT);
    if (body.contentLength() != 0) {
      request.setHeader("Content-Type", "application/json");
    }
    headers.forEach(request::setHeader);
    try {
      HttpResponse<String> response = http.send(request.build(), BodyHandlers.ofString());
      return new Reply(
          method + " " + path, response.statusCode(), response.headers(), response.body());
    } catch (IOException e) {
      throw new UncheckedIOException(method + " " + path + " got no answer", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }
}
