package dev.lopper.testing;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** A made-up service account, whose tokens come from a server on loopback. */
public final class TestServiceAccount implements AutoCloseable {
  public static final String EMAIL = "lopper@sandbox.example";

  /** In Base64. */
  public static final String PRIVATE_KEY = newKey();

  private final AtomicInteger tokensAskedFor = new AtomicInteger();
  private final HttpServer tokens;
  private volatile boolean revoked;

  public TestServiceAccount() {
    try {
      tokens = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new IllegalStateException(e);
    }
    tokens.createContext("/token", this::answer);
    tokens.start();
  }

  private static String newKey() {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
      generator.initialize(1024);
      return Base64.getEncoder()
          .encodeToString(generator.generateKeyPair().getPrivate().getEncoded());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The fields of its key file. */
  public Map<String, String> key() {
    return Map.of(
        "type",
        "service_account",
        "client_id",
        "1",
        "client_email",
        EMAIL,
        "private_key_id",
        "1",
        "private_key",
        "-----BEGIN PRIVATE KEY-----\n" + PRIVATE_KEY + "\n-----END PRIVATE KEY-----\n",
        "token_uri",
        "http://127.0.0.1:" + tokens.getAddress().getPort() + "/token");
  }

  /** A stretch of the private key, which no reply may hold. */
  public String secret() {
    return PRIVATE_KEY.substring(40, 80);
  }

  public int tokensAskedFor() {
    return tokensAskedFor.get();
  }

  public void revoke() {
    revoked = true;
  }

  private void answer(HttpExchange exchange) throws IOException {
    tokensAskedFor.incrementAndGet();
    String json =
        revoked
            ? "{\"error\": \"invalid_grant\"}"
            : "{\"access_token\": \"t\", \"expires_in\": 3600}";
    byte[] reply = json.getBytes(StandardCharsets.UTF_8);
    exchange.getResponseHeaders().add("Content-Type", "application/json");
    exchange.sendResponseHeaders(revoked ? 400 : 200, reply.length);
    exchange.getResponseBody().write(reply);
    exchange.close();
  }

  @Override
  public void close() {
    tokens.stop(0);
  }
}
