package dev.lopper.monitoring.incident;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The other end of a webhook, on loopback. */
public final class Receiver implements AutoCloseable {
  public static final String SECRET = "the-secret-in-the-url";

  private final List<JsonNode> accepted = new CopyOnWriteArrayList<>();
  private final Queue<Integer> refusals = new ConcurrentLinkedQueue<>();
  private final HttpServer server;

  public Receiver() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext(
        "/" + SECRET,
        exchange -> {
          JsonNode body = JsonMapper.shared().readTree(exchange.getRequestBody());
          int status = Objects.requireNonNullElse(refusals.poll(), 204);
          if (status == 204) {
            accepted.add(body);
          }
          exchange.sendResponseHeaders(status, -1);
          exchange.close();
        });
    server.start();
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/" + SECRET;
  }

  void refuseNextWith(int status) {
    refusals.add(status);
  }

  public List<JsonNode> about(String name) {
    return accepted.stream().filter(body -> body.get("text").asString().contains(name)).toList();
  }

  /** Such as "HELD FIRING". */
  public List<String> newsOf(String name) {
    return about(name).stream()
        .map(body -> body.get("kind").asString() + " " + body.get("status").asString())
        .toList();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
