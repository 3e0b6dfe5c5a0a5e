package dev.lopper;

import dev.lopper.support.StartupException;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.core.NestedExceptionUtils;

/** Turns the usual reasons for a failed start into one message with a remedy. */
final class StartupFailureAnalyzer implements FailureAnalyzer {
  /** SQLSTATE classes: no connection, login refused, no such database. */
  private static final List<String> CANNOT_CONNECT = List.of("08", "28", "3D");

  @Override
  public @Nullable FailureAnalysis analyze(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof StartupException problem) {
        return new FailureAnalysis(problem.getMessage(), problem.remedy(), problem);
      }
      if (cause instanceof SQLException refusal && cannotConnect(refusal)) {
        return new FailureAnalysis(
            "Cannot connect to Lopper's PostgreSQL database: " + refusal.getMessage(),
            "Check SPRING_DATASOURCE_URL, SPRING_DATASOURCE_USERNAME and"
                + " SPRING_DATASOURCE_PASSWORD, and that the server is running.",
            refusal);
      }
    }
    // Any feature refuses a setting by throwing an exception that names its variable.
    Throwable root = NestedExceptionUtils.getMostSpecificCause(failure);
    return String.valueOf(root.getMessage()).contains("LOPPER_")
        ? new FailureAnalysis(root.getMessage(), "Correct the setting, and start again.", root)
        : null;
  }

  private static boolean cannotConnect(SQLException refusal) {
    String state = refusal.getSQLState();
    return state != null && CANNOT_CONNECT.stream().anyMatch(state::startsWith);
  }
}
