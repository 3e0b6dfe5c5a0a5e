package dev.lopper.access.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lopper.access.Actor;
import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockHttpServletResponse;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerMapping;

class RoleInterceptorTest {
  public static class Forgotten {
    public void handle() {}
  }

  @Requires(Role.ADMIN)
  public static class Pushes {
    @Requires(Role.INGEST)
    public void handle() {}
  }

  @AfterEach
  void signOut() {
    SecurityContextHolder.clearContext();
  }

  @Test
  void aHandlerWithoutARoleIsDeniedEvenToAnAdmin() {
    actAs(Role.ADMIN);

    assertThatThrownBy(() -> call(new Forgotten(), Map.of())).hasMessageContaining("No role");
  }

  @Test
  void aLimitedTokenReachesOnlyItsTables() throws Exception {
    actAs(Role.INGEST, "orders");

    assertThat(call(new Pushes(), Map.of("name", "orders"))).isTrue();
    assertThatThrownBy(() -> call(new Pushes(), Map.of("name", "Orders")))
        .hasMessage("This token may push only to: orders.");
    assertThatThrownBy(() -> call(new Pushes(), Map.of())).hasMessageContaining("only to");
  }

  private static void actAs(Role role, String... tables) {
    Actor actor = new Actor(Actor.Kind.TOKEN, "test", role, List.of(tables), "");
    SecurityContextHolder.getContext().setAuthentication(actor.asAuthentication());
  }

  private static boolean call(Object controller, Map<String, String> variables) throws Exception {
    MockHttpServletRequest request = new MockHttpServletRequest();
    request.setAttribute(HandlerMapping.URI_TEMPLATE_VARIABLES_ATTRIBUTE, variables);
    return new RoleInterceptor()
        .preHandle(request, new MockHttpServletResponse(), new HandlerMethod(controller, "handle"));
  }
}
