package dev.lopper.access.web;

import dev.lopper.access.Actor;
import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.support.RefusedException;
import dev.lopper.support.RefusedException.Reason;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.webmvc.error.ErrorController;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;

/** Enforces {@link Requires} once the handler is known, and before any of the body is read. */
public final class RoleInterceptor implements HandlerInterceptor {
  public static Optional<Role> roleOf(HandlerMethod handler) {
    Requires requires = handler.getMethodAnnotation(Requires.class);
    if (requires == null) {
      requires = AnnotatedElementUtils.findMergedAnnotation(handler.getBeanType(), Requires.class);
    }
    return Optional.ofNullable(requires).map(Requires::value);
  }

  @Override
  public boolean preHandle(
      HttpServletRequest request, HttpServletResponse response, Object handler) {
    if (handler instanceof HandlerMethod method && isGuarded(method.getBeanType())) {
      check(method, request);
    }
    return true;
  }

  /** Libraries' handlers cannot be annotated; {@link SecurityConfiguration} covers their paths. */
  private static boolean isGuarded(Class<?> controller) {
    return controller.getName().startsWith("dev.lopper.")
        && controller != LoginPage.class
        && !ErrorController.class.isAssignableFrom(controller);
  }

  private static void check(HandlerMethod handler, HttpServletRequest request) {
    Role needed = roleOf(handler).orElseThrow(() -> forbidden("No role may use this route."));
    Actor actor = Actor.current().orElseThrow(() -> forbidden("Sign in first."));
    if (!actor.role().grants(needed)) {
      throw forbidden(
          "This needs the role %s, and yours is %s."
              .formatted(
                  needed.grantedBy().stream().map(Role::name).collect(Collectors.joining(" or ")),
                  actor.role()));
    }
    if (!actor.mayReach(tableOf(request))) {
      throw forbidden("This token may push only to: " + String.join(", ", actor.tables()) + ".");
    }
  }

  private static @Nullable String tableOf(HttpServletRequest request) {
    Object variables = request.getAttribute(HandlerMapping.URI_TEMPLATE_VARIABLES_ATTRIBUTE);
    return variables instanceof Map<?, ?> map && map.get("name") instanceof String name
        ? name
        : null;
  }

  private static RefusedException forbidden(String message) {
    return RefusedException.of(Reason.FORBIDDEN, message);
  }
}
