package dev.lopper.access.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.access.Role;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OidcSettingsTest {
  @Test
  void theHighestMappedRoleWins() {
    OidcSettings settings = settings("groups", null);

    assertThat(settings.roleFor(Map.of("groups", List.of("all", "ops")))).contains(Role.ADMIN);
    assertThat(settings.roleFor(Map.of("groups", "data"))).contains(Role.EDITOR);
    assertThat(settings.roleFor(Map.of("groups", List.of("OPS", "sales")))).isEmpty();
    assertThat(settings("groups", Role.VIEWER).roleFor(Map.of())).contains(Role.VIEWER);
  }

  @Test
  void theDefaultRoleIsOnlyForThoseWhomNoListNames() {
    OidcSettings settings = settings("groups", Role.EDITOR);

    assertThat(settings.roleFor(Map.of("groups", "all"))).contains(Role.VIEWER);
    assertThat(settings.roleFor(Map.of("groups", "sales"))).contains(Role.EDITOR);
  }

  @Test
  void dotsDescendUnlessAClaimHasThatVeryName() {
    assertThat(
            settings("realm.roles", null).roleFor(Map.of("realm", Map.of("roles", List.of("all")))))
        .contains(Role.VIEWER);
    assertThat(settings("example.com/roles", null).roleFor(Map.of("example.com/roles", "ops")))
        .contains(Role.ADMIN);
  }

  @Test
  void anAddressCountsOnlyOnceItIsVerified() {
    OidcSettings settings = settings("email", null);

    assertThat(settings.roleFor(Map.of("email", "ops", "email_verified", true)))
        .contains(Role.ADMIN);
    assertThat(settings.roleFor(Map.of("email", "ops", "email_verified", false))).isEmpty();
    assertThat(settings.roleFor(Map.of("email", "ops"))).isEmpty();
  }

  private static OidcSettings settings(String claim, Role otherwise) {
    return new OidcSettings(
        "issuer",
        "id",
        "",
        List.of(),
        "",
        claim,
        List.of("ops"),
        List.of("data"),
        List.of("all"),
        otherwise);
  }
}
