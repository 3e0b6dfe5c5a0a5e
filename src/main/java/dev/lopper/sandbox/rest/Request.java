package dev.lopper.sandbox.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.Json;
import dev.lopper.sandbox.model.TableId;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.util.List;
import java.util.Objects;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** One call. Its path's variables are the project, then the dataset and table, or the job. */
final class Request {
  private static final int MAX_JSON_BYTES = 10 << 20;

  private final HttpExchange exchange;
  private final List<String> variables;
  private final ObjectNode parameters = Json.object();
  private @Nullable ObjectNode json;

  Request(HttpExchange exchange, List<String> variables) {
    this.exchange = exchange;
    this.variables = variables;
    for (String pair :
        Objects.toString(exchange.getRequestURI().getRawQuery(), "").split("&", -1)) {
      String[] parts = pair.split("=", 2);
      if (parts.length == 2) {
        String name = URLDecoder.decode(parts[0], UTF_8);
        String earlier = parameters.has(name) ? Json.text(parameters, name) + "," : "";
        parameters.put(name, earlier + URLDecoder.decode(parts[1], UTF_8));
      }
    }
  }

  String project() {
    return variable(0);
  }

  /** Empty if the path has no such variable. */
  String variable(int position) {
    return position < variables.size() ? variables.get(position) : "";
  }

  TableId table() {
    return new TableId(project(), variable(1), variable(2));
  }

  ObjectNode parameters() {
    return parameters;
  }

  /** The values of a parameter that may be repeated. */
  List<String> all(String parameter) {
    return parameters.has(parameter)
        ? List.of(Json.text(parameters, parameter).split(",", -1))
        : List.of();
  }

  long count(String parameter, long absent) {
    long count = Json.number(parameters, parameter, absent);
    if (count < 0) {
      throw ApiException.invalid("Invalid value for " + parameter + ": " + count);
    }
    return count;
  }

  /** The index at which the wanted page starts. */
  long start() {
    return count("pageToken", count("startIndex", 0));
  }

  String header(String name) {
    return Objects.toString(exchange.getRequestHeaders().getFirst(name), "");
  }

  InputStream body() throws IOException {
    InputStream body = exchange.getRequestBody();
    return header("Content-Encoding").equalsIgnoreCase("gzip") ? new GZIPInputStream(body) : body;
  }

  ObjectNode json() {
    if (json == null) {
      try {
        byte[] bytes = body().readNBytes(MAX_JSON_BYTES + 1);
        if (bytes.length > MAX_JSON_BYTES) {
          throw ApiException.invalid(
              "Request payload size exceeds the limit: " + MAX_JSON_BYTES + " bytes.");
        }
        json = bytes.length == 0 ? Json.object() : Json.parseObject(new String(bytes, UTF_8));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return json;
  }
}
