package dev.lopper.web.openapi;

import dev.lopper.access.Role;
import dev.lopper.access.web.RoleInterceptor;
import io.swagger.v3.oas.models.Operation;
import java.util.List;
import org.springdoc.core.customizers.GlobalOperationCustomizer;
import org.springframework.stereotype.Component;
import org.springframework.web.method.HandlerMethod;

/** Writes each route's roles into the OpenAPI document, from the annotation that enforces them. */
@Component
class RoleDocumentation implements GlobalOperationCustomizer {
  @Override
  public Operation customize(Operation operation, HandlerMethod handler) {
    List<String> roles =
        RoleInterceptor.roleOf(handler).map(Role::grantedBy).orElse(List.of()).stream()
            .map(Role::name)
            .toList();
    String before = operation.getDescription() == null ? "" : operation.getDescription() + "\n\n";
    operation.setDescription(before + "Roles: " + String.join(", ", roles) + ".");
    operation.addExtension("x-roles", roles);
    return operation;
  }
}
