package dev.lopper.access;

import java.io.Serializable;
import java.security.Principal;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.SimpleGrantedAuthority;
import org.springframework.security.core.context.SecurityContextHolder;

/**
 * Who is making a request.
 *
 * @param tables the only tables that it may push to; empty means all
 * @param sessionStamp the user's stamp at sign-in; empty for a token
 */
public record Actor(Kind kind, String name, Role role, List<String> tables, String sessionStamp)
    implements Principal, Serializable {
  public enum Kind {
    LOCAL_USER,
    SSO_USER,
    TOKEN
  }

  public Actor {
    tables = List.copyOf(tables);
  }

  static Actor token(String name, Role role, List<String> tables) {
    return new Actor(Kind.TOKEN, name, role, tables, "");
  }

  public static Optional<Actor> current() {
    return of(SecurityContextHolder.getContext().getAuthentication());
  }

  public static Optional<Actor> of(@Nullable Authentication authentication) {
    return authentication != null && authentication.getPrincipal() instanceof Actor actor
        ? Optional.of(actor)
        : Optional.empty();
  }

  /** The name to record for whoever is acting on this thread. */
  public static String currentName() {
    return current().map(Actor::getName).orElse("system");
  }

  /** Whether whoever is acting on this thread may see the keys and values of rows. */
  public static boolean maySeeRows() {
    return current().filter(actor -> actor.role().grants(Role.EDITOR)).isPresent();
  }

  @Override
  public String getName() {
    return kind == Kind.TOKEN ? "token:" + name : name;
  }

  public boolean mayReach(@Nullable String table) {
    return tables.isEmpty() || (table != null && tables.contains(table));
  }

  public Authentication asAuthentication() {
    return UsernamePasswordAuthenticationToken.authenticated(
        this, null, List.of(new SimpleGrantedAuthority("ROLE_" + role)));
  }
}
