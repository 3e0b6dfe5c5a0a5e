package dev.lopper.testing;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.LauncherSessionListener;

/**
 * How long tests wait. A timeout is there to end a hang, so each is many times what a busy machine
 * needs. JUnit finds this class through META-INF/services, which makes {@link #WAIT} the default of
 * every {@code await()}.
 */
public final class Timeouts implements LauncherSessionListener {
  /** For a condition, a reply or a page. */
  public static final Duration WAIT = Duration.ofMinutes(3);

  /** For a process or a server to start or stop. */
  public static final Duration START = Duration.ofMinutes(15);

  @Override
  public void launcherSessionOpened(LauncherSession session) {
    Awaitility.setDefaultTimeout(WAIT);
  }
}
