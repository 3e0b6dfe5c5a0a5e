package dev.lopper.access.web;

import dev.lopper.access.Actor;
import dev.lopper.access.Logins;
import dev.lopper.access.Role;
import dev.lopper.access.Tokens;
import dev.lopper.support.web.Requests;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Clock;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.Environment;
import org.springframework.security.authorization.AuthorizationDecision;
import org.springframework.security.authorization.AuthorizationManager;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.config.annotation.web.configurers.HeadersConfigurer;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.access.intercept.RequestAuthorizationContext;
import org.springframework.security.web.authentication.AnonymousAuthenticationFilter;
import org.springframework.security.web.csrf.CsrfFilter;
import org.springframework.security.web.header.writers.ReferrerPolicyHeaderWriter.ReferrerPolicy;
import org.springframework.security.web.savedrequest.HttpSessionRequestCache;
import org.springframework.security.web.servlet.util.matcher.PathPatternRequestMatcher;
import org.springframework.security.web.util.matcher.RequestMatcher;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/**
 * Establishes who is asking: a bearer token for the API, a session for pages. {@link
 * RoleInterceptor} then decides what they may do.
 */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(OidcSettings.class)
class SecurityConfiguration implements WebMvcConfigurer {
  private static final String CONTENT_SECURITY_POLICY =
      "default-src 'self'; img-src 'self' data:; object-src 'none';"
          + " form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

  private static final String[] OPEN_PATHS = {
    "/assets/**",
    "/webjars/**",
    "/favicon.ico",
    "/actuator/health",
    "/actuator/health/**",
    "/livez",
    "/readyz"
  };

  @Override
  public void addInterceptors(InterceptorRegistry registry) {
    registry.addInterceptor(new RoleInterceptor());
  }

  /** Needs neither a session nor the database, so probes and error pages work without them. */
  @Bean
  @Order(1)
  SecurityFilterChain openChain(HttpSecurity http, Environment environment) {
    RequestMatcher metrics = path("/actuator/prometheus");
    boolean ownPort = ManagementPortType.get(environment) == ManagementPortType.DIFFERENT;
    return stateless(http)
        .securityMatchers(
            matchers ->
                matchers
                    .requestMatchers(OPEN_PATHS)
                    .requestMatchers(
                        request -> request.getDispatcherType() == DispatcherType.ERROR,
                        // With a management port, the main port has no such route.
                        request -> ownPort && metrics.matches(request)))
        .authorizeHttpRequests(requests -> requests.anyRequest().permitAll())
        .build();
  }

  @Bean
  @Order(2)
  SecurityFilterChain tokenChain(HttpSecurity http, Tokens tokens, AccessDeniedReplies denials) {
    RequestMatcher api = path("/api/**");
    return stateless(http)
        .securityMatcher(
            request ->
                api.matches(request)
                    || (Requests.isFromProgram(request)
                        && BearerTokenFilter.tokenOf(request).isPresent()))
        .addFilterBefore(new BearerTokenFilter(tokens), AnonymousAuthenticationFilter.class)
        .authorizeHttpRequests(
            requests ->
                requests
                    .dispatcherTypeMatchers(DispatcherType.ASYNC)
                    .permitAll()
                    .requestMatchers(api)
                    .authenticated()
                    .anyRequest()
                    .access(viewer()))
        .exceptionHandling(
            handling -> handling.authenticationEntryPoint(denials).accessDeniedHandler(denials))
        .build();
  }

  @Bean
  @Order(3)
  SecurityFilterChain sessionChain(
      HttpSecurity http,
      Logins logins,
      Clock clock,
      AccessDeniedReplies denials,
      SingleSignOn singleSignOn) {
    singleSignOn.addTo(http);
    return http.headers(SecurityConfiguration::harden)
        .addFilterBefore(new SessionCheckFilter(logins, clock), CsrfFilter.class)
        .authorizeHttpRequests(
            requests ->
                requests.requestMatchers("/login").permitAll().anyRequest().access(viewer()))
        .formLogin(form -> form.loginPage("/login").failureHandler(denials))
        .logout(logout -> logout.logoutSuccessUrl("/login?logout"))
        // A new session, not only a new ID, so that its age counts from the sign-in.
        .sessionManagement(sessions -> sessions.sessionFixation().migrateSession())
        .requestCache(cache -> cache.requestCache(pageToReturnTo()))
        .exceptionHandling(
            handling -> handling.authenticationEntryPoint(denials).accessDeniedHandler(denials))
        .build();
  }

  private static HttpSecurity stateless(HttpSecurity http) {
    return http.headers(SecurityConfiguration::harden)
        .csrf(AbstractHttpConfigurer::disable)
        .logout(AbstractHttpConfigurer::disable)
        .requestCache(AbstractHttpConfigurer::disable)
        .sessionManagement(
            sessions -> sessions.sessionCreationPolicy(SessionCreationPolicy.STATELESS));
  }

  private static void harden(HeadersConfigurer<HttpSecurity> headers) {
    headers
        .contentSecurityPolicy(policy -> policy.policyDirectives(CONTENT_SECURITY_POLICY))
        .referrerPolicy(referrer -> referrer.policy(ReferrerPolicy.SAME_ORIGIN));
  }

  private static AuthorizationManager<RequestAuthorizationContext> viewer() {
    return (authentication, context) ->
        new AuthorizationDecision(
            Actor.of(authentication.get())
                .filter(actor -> actor.role().grants(Role.VIEWER))
                .isPresent());
  }

  @SuppressWarnings("NullAway") // Null is the documented way to keep "?continue" out of addresses.
  private static HttpSessionRequestCache pageToReturnTo() {
    HttpSessionRequestCache cache = new HttpSessionRequestCache();
    cache.setRequestMatcher(SecurityConfiguration::isPageVisit);
    cache.setMatchingRequestParameterName(null);
    return cache;
  }

  /** Only such a request is worth returning to after signing in. */
  private static boolean isPageVisit(HttpServletRequest request) {
    return request.getMethod().equals("GET")
        && !Requests.isFromHtmx(request)
        && String.valueOf(request.getHeader("Accept")).contains("text/html");
  }

  private static RequestMatcher path(String pattern) {
    return PathPatternRequestMatcher.withDefaults().matcher(pattern);
  }
}
