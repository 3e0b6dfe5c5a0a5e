package dev.lopper;

import dev.lopper.local.LocalMode;
import dev.lopper.support.StartupException;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** Chooses between the user's database and local mode, and checks what the choice needs. */
final class ModeSelector implements ApplicationContextInitializer<GenericApplicationContext> {
  /** False in lopper-server.jar, which leaves out the packages local and sandbox. */
  static final boolean HAS_LOCAL_MODE =
      ClassUtils.isPresent("dev.lopper.local.LocalMode", ModeSelector.class.getClassLoader());

  @Override
  public void initialize(GenericApplicationContext context) {
    if (context.getParent() != null) {
      return;
    }
    Environment environment = context.getEnvironment();
    if (!environment.getProperty("spring.datasource.url", "").isBlank()) {
      checkExternalDatabaseSettings(environment);
    } else if (HAS_LOCAL_MODE) {
      LocalMode.start(context);
    } else {
      throw new StartupException(
          "SPRING_DATASOURCE_URL is not set, and lopper-server.jar has no database of its own.",
          "Set SPRING_DATASOURCE_URL, SPRING_DATASOURCE_USERNAME, SPRING_DATASOURCE_PASSWORD and"
              + " LOPPER_ENCRYPTION_KEY. To try Lopper without a database, run lopper.jar.");
    }
  }

  private static void checkExternalDatabaseSettings(Environment environment) {
    if (environment.getProperty("lopper.encryption-key", "").isBlank()) {
      throw new StartupException(
          "LOPPER_ENCRYPTION_KEY is not set. With an external database, Lopper needs it to encrypt"
              + " the passwords and keys that it stores.",
          "Make one with `openssl rand -base64 32`, keep it safe, and give it to every replica.");
    }
    if (!HAS_LOCAL_MODE && "true".equalsIgnoreCase(environment.getProperty("lopper.demo"))) {
      throw new StartupException(
          "LOPPER_DEMO is true, and lopper-server.jar has no demo.",
          "Unset LOPPER_DEMO, or run lopper.jar.");
    }
  }
}
