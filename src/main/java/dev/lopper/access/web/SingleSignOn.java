package dev.lopper.access.web;

import dev.lopper.access.Logins;
import dev.lopper.access.Role;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.security.config.ObjectPostProcessor;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.AuthenticationException;
import org.springframework.security.oauth2.client.OAuth2AuthorizedClient;
import org.springframework.security.oauth2.client.registration.ClientRegistration;
import org.springframework.security.oauth2.client.registration.ClientRegistrationRepository;
import org.springframework.security.oauth2.client.registration.ClientRegistrations;
import org.springframework.security.oauth2.client.web.OAuth2AuthorizationRequestRedirectFilter;
import org.springframework.security.oauth2.client.web.OAuth2AuthorizedClientRepository;
import org.springframework.security.oauth2.core.ClientAuthenticationMethod;
import org.springframework.security.oauth2.core.OAuth2AuthenticationException;
import org.springframework.security.oauth2.core.OAuth2Error;
import org.springframework.security.oauth2.core.oidc.user.OidcUser;
import org.springframework.security.web.authentication.SavedRequestAwareAuthenticationSuccessHandler;
import org.springframework.stereotype.Component;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;

/** Signs people in through OpenID Connect, with the role that their claims give. */
@Component
class SingleSignOn {
  private static final Logger log = LoggerFactory.getLogger(SingleSignOn.class);
  private static final String REGISTRATION_ID = "sso";

  private final OidcSettings settings;
  private final Logins logins;
  private final String baseUrl;

  SingleSignOn(OidcSettings settings, Logins logins, @Value("${lopper.base-url:}") String baseUrl) {
    this.baseUrl = baseUrl.strip();
    this.settings = settings;
    this.logins = logins;
  }

  void addTo(HttpSecurity http) {
    if (settings.isEnabled()) {
      http.oauth2Login(
          login ->
              login
                  .loginPage("/login")
                  .clientRegistrationRepository(provider())
                  .authorizedClientRepository(new KeepNoTokens())
                  .successHandler(this::signIn)
                  .failureHandler(SingleSignOn::fail)
                  .withObjectPostProcessor(new ReportUnreachableProvider()));
    }
  }

  /** Asks the provider for its addresses at first use, so that Lopper starts while it is down. */
  private ClientRegistrationRepository provider() {
    Supplier<ClientRegistration> registration = SingletonSupplier.of(this::discover);
    return id -> id.equals(REGISTRATION_ID) ? registration.get() : null;
  }

  private ClientRegistration discover() {
    ClientRegistration.Builder client;
    try {
      client = ClientRegistrations.fromOidcIssuerLocation(settings.issuer());
    } catch (RuntimeException e) {
      throw new OAuth2AuthenticationException(new OAuth2Error("discovery_failed"), e);
    }
    Set<String> scopes = new LinkedHashSet<>(settings.scopes());
    scopes.add("openid");
    client.registrationId(REGISTRATION_ID).clientId(settings.clientId()).scope(scopes);
    if (!baseUrl.isBlank()) {
      client.redirectUri(baseUrl.replaceFirst("/$", "") + "/login/oauth2/code/" + REGISTRATION_ID);
    }
    return settings.clientSecret().isEmpty()
        ? client.clientAuthenticationMethod(ClientAuthenticationMethod.NONE).build()
        : client.clientSecret(settings.clientSecret()).build();
  }

  private void signIn(
      HttpServletRequest request, HttpServletResponse response, Authentication proof)
      throws IOException, ServletException {
    if (!(proof.getPrincipal() instanceof OidcUser person)) {
      throw new IllegalStateException("The provider was asked for an ID token, and gave none");
    }
    String subject = settings.issuer() + " " + person.getSubject();
    Optional<Role> role = settings.roleFor(person.getClaims());
    if (role.isEmpty()) {
      log.info(
          "Single sign-on gave no role: no value of the claim '{}' is mapped. The claims sent: {}",
          settings.rolesClaim(),
          person.getClaims().keySet());
      logins.deniedByProvider(subject);
      Sessions.end(request);
      response.sendRedirect(request.getContextPath() + "/login?noRole");
      return;
    }
    Sessions.continueAs(
        logins.withProvider(subject, nameOf(person), role.get()), request, response);
    new SavedRequestAwareAuthenticationSuccessHandler()
        .onAuthenticationSuccess(request, response, proof);
  }

  private static String nameOf(OidcUser person) {
    return Stream.of(person.getPreferredUsername(), person.getEmail())
        .filter(StringUtils::hasText)
        .findFirst()
        .orElse(person.getName());
  }

  private static void fail(
      HttpServletRequest request, HttpServletResponse response, AuthenticationException failure)
      throws IOException {

    String reason = NestedExceptionUtils.getMostSpecificCause(failure).toString();
    log.warn("Single sign-on failed: {}", reason);
    response.sendRedirect(request.getContextPath() + "/login?ssoFailed");
  }

  private static final class ReportUnreachableProvider
      implements ObjectPostProcessor<OAuth2AuthorizationRequestRedirectFilter> {
    @Override
    public <F extends OAuth2AuthorizationRequestRedirectFilter> F postProcess(F filter) {
      filter.setAuthenticationFailureHandler(SingleSignOn::fail);
      return filter;
    }
  }

  /** Lopper calls nothing in a user's name, so it has no use for the provider's tokens. */
  private static final class KeepNoTokens implements OAuth2AuthorizedClientRepository {
    @Override
    @SuppressWarnings("TypeParameterUnusedInFormals") // The interface's own signature.
    public <T extends OAuth2AuthorizedClient> @Nullable T loadAuthorizedClient(
        String id, Authentication user, HttpServletRequest request) {
      return null;
    }

    @Override
    public void saveAuthorizedClient(
        OAuth2AuthorizedClient client,
        Authentication user,
        HttpServletRequest request,
        HttpServletResponse response) {}

    @Override
    public void removeAuthorizedClient(
        String id, Authentication user, HttpServletRequest request, HttpServletResponse response) {}
  }
}
