package dev.lopper.access.web;

import dev.lopper.access.Role;
import dev.lopper.testing.Api;
import dev.lopper.testing.Reply;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.mvc.method.RequestMappingInfo;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;

/** One method and path that the running application serves. */
record Route(String method, String pattern, RequestMappingInfo mapping, HandlerMethod handler) {
  static final String ANY_NAME = "0";
  private static final Pattern VARIABLE = Pattern.compile("\\{[^:}]+(?::((?:[^{}]|\\{[^}]*})*))?}");

  static List<Route> allOf(RequestMappingHandlerMapping mappings) {
    List<Route> routes = new ArrayList<>();
    mappings
        .getHandlerMethods()
        .forEach(
            (mapping, handler) -> {
              Set<RequestMethod> declared = mapping.getMethodsCondition().getMethods();
              for (RequestMethod method :
                  declared.isEmpty() ? Set.of(RequestMethod.GET, RequestMethod.POST) : declared) {
                for (String pattern : mapping.getPatternValues()) {
                  routes.add(new Route(method.name(), pattern, mapping, handler));
                }
              }
            });
    return routes;
  }

  boolean isApi() {
    return pattern.startsWith("/api/");
  }

  boolean isOurs() {
    return handler.getBeanType().getName().startsWith("dev.lopper.");
  }

  Optional<Role> role() {
    return RoleInterceptor.roleOf(handler);
  }

  /** Calls it for something that does not exist and with no usable body, so nothing changes. */
  Reply call(Api client) {
    for (var header : mapping.getHeadersCondition().getExpressions()) {
      if (!header.isNegated()) {
        client = client.withHeader(header.getName(), Objects.toString(header.getValue(), "true"));
      }
    }
    for (var type : mapping.getConsumesCondition().getConsumableMediaTypes()) {
      client = client.withHeader("Content-Type", type + ";boundary=none");
    }
    String query =
        mapping.getParamsCondition().getExpressions().stream()
            .filter(parameter -> !parameter.isNegated())
            .map(
                parameter ->
                    parameter.getName() + "=" + Objects.toString(parameter.getValue(), "0"))
            .collect(Collectors.joining("&", "?", ""));
    String path =
        VARIABLE.matcher(pattern).replaceAll(variable -> valueMatching(variable.group(1)));
    return client.send(method, path + query, BodyPublishers.noBody());
  }

  private static String valueMatching(String regex) {
    if (regex == null) {
      return ANY_NAME;
    }
    return Stream.concat(
            Stream.of(ANY_NAME, "none", new UUID(0, 0).toString()), Stream.of(regex.split("[|()]")))
        .filter(candidate -> candidate.matches(regex))
        .findFirst()
        .orElseThrow(() -> new AssertionError("No example value matches " + regex));
  }

  @Override
  public String toString() {
    return method + " " + pattern;
  }
}
