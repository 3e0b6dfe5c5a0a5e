package dev.lopper.access.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import dev.lopper.access.Role;
import dev.lopper.testing.Api;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Reply;
import dev.lopper.testing.Slow;
import dev.lopper.testing.Visitor;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;

/** Walks the routes that the application really has, so a new one is covered without an edit. */
@Slow
class EveryRouteIT extends LopperIT {
  private static final Set<String> OPEN = Set.of("/login", "/error");
  private static final Map<Role, Set<Role>> MAY_USE_ROUTES_OF =
      Map.of(
          Role.INGEST, Set.of(Role.INGEST),
          Role.VIEWER, Set.of(Role.VIEWER),
          Role.EDITOR, Set.of(Role.INGEST, Role.VIEWER, Role.EDITOR),
          Role.ADMIN, Set.of(Role.values()));

  @Autowired
  @Qualifier("requestMappingHandlerMapping")
  private RequestMappingHandlerMapping mappings;

  @Test
  void everyRouteNamesItsRole() {
    assertThat(routes().filter(Route::isOurs))
        .isNotEmpty()
        .allMatch(route -> route.role().isPresent());
  }

  @Test
  void noRouteNamesALesserRoleThanItsKindOfWorkNeeds() {
    assertThat(matching("(PUT|PATCH|DELETE) .*"))
        .allMatch(route -> route.role().orElseThrow().grants(Role.EDITOR));
    assertThat(matching("\\w+ (/api/v1)?/(access|users|tokens|audit|encryption)\\b.*"))
        .allMatch(route -> route.role().orElseThrow() == Role.ADMIN);
    assertThat(matching("(PUT|DELETE) /api/v1/(sources|destinations)/\\{\\w+}"))
        .allMatch(route -> route.role().orElseThrow() == Role.ADMIN);
    assertThat(routes().filter(route -> route.role().equals(Optional.of(Role.INGEST))))
        .allMatch(route -> route.toString().equals("POST /api/v1/tables/{name}/changes"));
  }

  @Test
  void nobodyGetsInWithoutATokenOrASession() {
    Visitor stranger = new Visitor(api.url());
    stranger.get("/login");

    assertThat(routes())
        .allSatisfy(
            route -> {
              Reply reply = route.call(stranger.client());
              if (route.isApi() || route.pattern().startsWith("/v3/")) {
                reply.expect(401);
              } else {
                assertThat(reply.expect(302).header("Location")).endsWith("/login");
              }
            });
  }

  @ParameterizedTest
  @EnumSource
  void aTokenReachesJustTheApiRoutesOfItsRole(Role role) {
    walk(routes().filter(Route::isApi), role, tokenClient(role));
  }

  @ParameterizedTest
  @EnumSource(names = "INGEST", mode = EnumSource.Mode.EXCLUDE)
  void aUserReachesJustThePagesOfTheirRole(Role role) {
    walk(routes().filter(route -> route.isOurs() && !route.isApi()), role, sessionClient(role));
  }

  @Test
  void aTokenThatIsLimitedToOneTableReachesNoRouteOfAnother() {
    String request = "{\"name\": \"%s\", \"role\": \"INGEST\", \"tables\": [\"%s\"]}";
    Api forTheCalledTable = clientOf(request.formatted(uniqueName(), Route.ANY_NAME));
    Api forAnother = clientOf(request.formatted(uniqueName(), "another"));

    walk(routes().filter(Route::isApi), Role.INGEST, forTheCalledTable);
    assertThat(routes().filter(Route::isApi))
        .allSatisfy(route -> route.call(forAnother).expect(403));
  }

  @Test
  void aSessionCannotCallTheApiAndATokenCannotOpenPages() {
    Api session = sessionClient(Role.ADMIN);

    assertThat(routes().filter(Route::isOurs))
        .allSatisfy(
            route -> route.call(route.isApi() ? session : api).expect(route.isApi() ? 401 : 302));
  }

  @Test
  void noPageChangesAnythingWithoutTheCsrfToken() {
    Api session = sessionClient(Role.ADMIN).withHeader("X-CSRF-TOKEN", null);

    assertThat(routes().filter(route -> !route.isApi() && !route.method().equals("GET")))
        .isNotEmpty()
        .allSatisfy(route -> route.call(session).expect(403));
  }

  @Test
  void probesAreOpenWhileMetricsAndTheApiDocumentNeedAReader() {
    for (String path :
        List.of("/actuator/health/readiness", "/actuator/health/liveness", "/readyz")) {
      api.anonymous().get(path).expect(200);
    }
    for (String path : List.of("/actuator", "/v3/api-docs")) {
      api.anonymous().get(path).expect(401);
      tokenClient(Role.INGEST).get(path).expect(403);
      tokenClient(Role.VIEWER).get(path).expect(200);
    }
    api.anonymous().get("/actuator/prometheus").expect(401);
    tokenClient(Role.INGEST).get("/actuator/prometheus").expect(403);
  }

  private static void walk(Stream<Route> routes, Role role, Api client) {
    assertSoftly(
        softly ->
            routes.forEach(
                route -> {
                  Reply reply = route.call(client);
                  var status =
                      softly
                          .assertThat(reply.status())
                          .as("%s as %s: %.300s", route, role, reply.text());
                  if (route.role().filter(MAY_USE_ROUTES_OF.get(role)::contains).isPresent()) {
                    status.isNotIn(401, 403, 405, 500);
                    softly
                        .assertThat(String.valueOf(reply.header("Location")))
                        .doesNotContain("/login");
                  } else {
                    status.isEqualTo(403);
                  }
                }));
  }

  private Stream<Route> routes() {
    return Route.allOf(mappings).stream().filter(route -> !OPEN.contains(route.pattern()));
  }

  private Stream<Route> matching(String regex) {
    return routes().filter(route -> route.toString().matches(regex));
  }

  private Api tokenClient(Role role) {
    return api.withNewToken(role.name());
  }

  private Api clientOf(String request) {
    return api.withToken(api.post("/api/v1/tokens", request).json().get("token").asString());
  }

  private Api sessionClient(Role role) {
    return Visitor.signedIn(api.url(), Visitor.newUser(api, role.name()), Visitor.PASSWORD)
        .client();
  }
}
