package dev.lopper.access.web;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.convert.support.GenericConversionService;
import org.springframework.core.serializer.support.DeserializingConverter;
import org.springframework.core.serializer.support.SerializationFailedException;
import org.springframework.core.serializer.support.SerializingConverter;
import org.springframework.session.config.SessionRepositoryCustomizer;
import org.springframework.session.jdbc.JdbcIndexedSessionRepository;
import org.springframework.session.jdbc.PostgreSqlJdbcIndexedSessionRepositoryCustomizer;

/** Sessions live in PostgreSQL, so that any replica can serve them and a restart keeps them. */
@Configuration(proxyBeanMethods = false)
class SessionConfiguration {
  private static final Logger log = LoggerFactory.getLogger(SessionConfiguration.class);

  /** Without it, two requests that add the same attribute at once make one of them fail. */
  @Bean
  SessionRepositoryCustomizer<JdbcIndexedSessionRepository> upsertSessionAttributes() {
    return new PostgreSqlJdbcIndexedSessionRepositoryCustomizer();
  }

  @Bean
  @SuppressWarnings("NullAway") // It does not see that a converter may give null.
  SessionRepositoryCustomizer<JdbcIndexedSessionRepository> forgetUnreadableSessionAttributes() {
    GenericConversionService conversions = new GenericConversionService();
    conversions.addConverter(Object.class, byte[].class, new SerializingConverter());
    conversions.addConverter(byte[].class, Object.class, SessionConfiguration::readOrForget);
    return sessions -> sessions.setConversionService(conversions);
  }

  /**
   * What another version of Lopper stored should cost a new sign-in, not an error on every page.
   */
  private static @Nullable Object readOrForget(byte[] stored) {
    try {
      return new DeserializingConverter(SessionConfiguration.class.getClassLoader())
          .convert(stored);
    } catch (SerializationFailedException e) {
      log.debug("Ignoring a session attribute that cannot be read", e);
      return null;
    }
  }
}
