package dev.lopper.access.web;

import dev.lopper.access.Logins;
import dev.lopper.support.RefusedException;
import org.springframework.security.authentication.AuthenticationProvider;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.authentication.LockedException;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.web.authentication.WebAuthenticationDetails;
import org.springframework.stereotype.Component;

/** Checks the sign-in form against the local users. */
@Component
class PasswordLogin implements AuthenticationProvider {
  private final Logins logins;

  PasswordLogin(Logins logins) {
    this.logins = logins;
  }

  @Override
  public Authentication authenticate(Authentication attempt) {
    String address =
        attempt.getDetails() instanceof WebAuthenticationDetails details
            ? details.getRemoteAddress()
            : "unknown";
    try {
      return logins
          .withPassword(attempt.getName(), String.valueOf(attempt.getCredentials()), address)
          .orElseThrow(() -> new BadCredentialsException("Wrong name or password"))
          .asAuthentication();
    } catch (RefusedException throttled) {
      throw new LockedException(throttled.detail(), throttled);
    }
  }

  @Override
  public boolean supports(Class<?> type) {
    return UsernamePasswordAuthenticationToken.class.isAssignableFrom(type);
  }
}
