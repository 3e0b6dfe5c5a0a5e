package dev.lopper.access.web;

import dev.lopper.access.Role;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The single sign-on provider, and which values of which claim give each role. */
@ConfigurationProperties("lopper.oidc")
record OidcSettings(
    @DefaultValue("") String issuer,
    @DefaultValue("") String clientId,
    @DefaultValue("") String clientSecret,
    @DefaultValue({"openid", "profile", "email"}) List<String> scopes,
    @DefaultValue("single sign-on") String label,
    @DefaultValue("groups") String rolesClaim,
    @DefaultValue List<String> admins,
    @DefaultValue List<String> editors,
    @DefaultValue List<String> viewers,
    @Nullable Role defaultRole) {

  OidcSettings {
    clientSecret = clientSecret.strip();
    if (issuer.isBlank() != clientId.isBlank()) {
      throw new IllegalArgumentException(
          "Single sign-on needs both LOPPER_OIDC_ISSUER and LOPPER_OIDC_CLIENT_ID.");
    }
    if (defaultRole == Role.INGEST) {
      throw new IllegalArgumentException("LOPPER_OIDC_DEFAULT_ROLE is VIEWER, EDITOR or ADMIN.");
    }
  }

  boolean isEnabled() {
    return !issuer.isBlank();
  }

  /** The greatest role that the claims give. */
  Optional<Role> roleFor(Map<String, Object> claims) {
    List<String> values = claimedValues(claims);
    if (!Collections.disjoint(values, admins)) {
      return Optional.of(Role.ADMIN);
    }
    if (!Collections.disjoint(values, editors)) {
      return Optional.of(Role.EDITOR);
    }
    if (!Collections.disjoint(values, viewers)) {
      return Optional.of(Role.VIEWER);
    }
    return Optional.ofNullable(defaultRole);
  }

  private List<String> claimedValues(Map<String, Object> claims) {
    // At many providers anyone can type in any address.
    if (rolesClaim.equals("email")
        && !"true".equals(String.valueOf(claims.get("email_verified")))) {
      return List.of();
    }
    Object claim = claims.containsKey(rolesClaim) ? claims.get(rolesClaim) : nested(claims);
    if (claim instanceof Collection<?> values) {
      return values.stream().map(String::valueOf).toList();
    }
    return claim == null ? List.of() : List.of(claim.toString());
  }

  private @Nullable Object nested(Map<String, Object> claims) {
    Object value = claims;
    for (String step : rolesClaim.split("\\.", -1)) {
      value = value instanceof Map<?, ?> object ? object.get(step) : null;
    }
    return value;
  }

  @Override
  public String toString() {
    return "OidcSettings[" + issuer + "]";
  }
}
