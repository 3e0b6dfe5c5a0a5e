package dev.lopper.support;

import org.jspecify.annotations.Nullable;

/** A reason not to start that the user can fix; it is shown without a stack trace. */
public final class StartupException extends RuntimeException {
  private final String remedy;

  public StartupException(String problem, String remedy) {
    this(problem, remedy, null);
  }

  public StartupException(String problem, String remedy, @Nullable Throwable cause) {
    super(problem, cause);
    this.remedy = remedy;
  }

  public String remedy() {
    return remedy;
  }
}
