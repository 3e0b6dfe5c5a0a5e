package dev.lopper.web.ui;

import dev.lopper.access.Role;
import dev.lopper.access.web.RoleInterceptor;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;

/** The navigation. It takes each page's role from its handler, and omits forbidden pages. */
@Component
public class Menu {
  public record Link(String label, String path, String icon) {}

  public record Group(String heading, List<Link> links) {}

  private static final List<Group> GROUPS =
      List.of(
          new Group(
              "",
              List.of(
                  new Link("Tables", "/", "table"),
                  new Link("Cost", "/cost", "chart"),
                  new Link("Where to start", "/destinations/waste", "target"),
                  new Link("Query check", "/query-check", "search"))),
          new Group(
              "Connections",
              List.of(
                  new Link("Sources", "/sources", "database"),
                  new Link("Destinations", "/destinations", "cloud"))),
          new Group(
              "Manage",
              List.of(
                  new Link("Access", "/access", "key"),
                  new Link("Audit log", "/audit", "clock"),
                  new Link("Configuration", "/configuration", "sliders"),
                  new Link("API docs", "/swagger-ui.html", "code"))));

  private final Map<String, Role> rolesByPath;

  Menu(@Qualifier("requestMappingHandlerMapping") RequestMappingHandlerMapping routes) {
    this.rolesByPath = rolesOf(routes);
  }

  List<Group> forRole(Role role) {
    return GROUPS.stream()
        .map(
            group ->
                new Group(
                    group.heading(),
                    group.links().stream().filter(link -> isOpenTo(role, link)).toList()))
        .filter(group -> !group.links().isEmpty())
        .toList();
  }

  /** The path of the link under which a page belongs, or an empty text. */
  static String sectionOf(String path) {
    if (path.startsWith("/tables")) {
      return "/";
    }
    return GROUPS.stream()
        .flatMap(group -> group.links().stream())
        .map(Link::path)
        .filter(section -> (path + "/").startsWith(section + "/"))
        .max(Comparator.comparingInt(String::length))
        .orElse("");
  }

  private boolean isOpenTo(Role role, Link link) {
    Role needed = rolesByPath.get(link.path());
    return needed != null && role.grants(needed);
  }

  private static Map<String, Role> rolesOf(RequestMappingHandlerMapping routes) {
    Map<String, Role> roles = new HashMap<>();
    routes
        .getHandlerMethods()
        .forEach(
            (route, handler) -> {
              Set<RequestMethod> methods = route.getMethodsCondition().getMethods();
              if (methods.contains(RequestMethod.GET)) {
                Role role = RoleInterceptor.roleOf(handler).orElse(Role.VIEWER);
                route.getDirectPaths().forEach(path -> roles.put(path, role));
              }
            });
    return roles;
  }
}
