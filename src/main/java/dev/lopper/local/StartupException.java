package dev.lopper.local;

import org.jspecify.annotations.Nullable;

/** A reason not to start that the user can put right; it is shown without a stack trace. */
final class StartupException extends RuntimeException {
  private final String remedy;

  StartupException(String problem, String remedy) {
    this(problem, remedy, null);
  }

  StartupException(String problem, String remedy, @Nullable Throwable cause) {
    super(problem, cause);
    this.remedy = remedy;
  }

  String remedy() {
    return remedy;
  }
}
