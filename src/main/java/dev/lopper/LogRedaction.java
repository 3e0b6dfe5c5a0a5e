package dev.lopper;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.turbo.TurboFilter;
import ch.qos.logback.core.spi.FilterReply;
import dev.lopper.support.RowDataRedaction;
import jakarta.annotation.PostConstruct;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.slf4j.Marker;
import org.springframework.stereotype.Component;

/**
 * Takes row data out of the stack traces in the log, whoever logs them. Classes and frames stay,
 * and so does the report of a failed start.
 */
@Component
class LogRedaction extends TurboFilter {
  private static final int MAX_CAUSE_DEPTH = 20;

  /** Replaces an exception, and names its class. */
  private static final class RedactedException extends RuntimeException {
    RedactedException(Throwable original, int depth) {
      super(
          original.getClass().getName() + ": " + RowDataRedaction.messageOf(original),
          original.getCause() == null || depth == MAX_CAUSE_DEPTH
              ? null
              : new RedactedException(original.getCause(), depth + 1));
      setStackTrace(original.getStackTrace());
    }
  }

  @PostConstruct
  void install() {
    if (LoggerFactory.getILoggerFactory() instanceof LoggerContext logging
        && logging.getTurboFilterList().stream().noneMatch(LogRedaction.class::isInstance)) {
      start();
      logging.addTurboFilter(this);
    }
  }

  @Override
  public FilterReply decide(
      @Nullable Marker marker,
      Logger logger,
      Level level,
      @Nullable String format,
      Object @Nullable [] parameters,
      @Nullable Throwable thrown) {
    Object[] arguments = parameters;
    Throwable failure = thrown;
    if (failure == null
        && arguments != null
        && arguments.length > 0
        && arguments[arguments.length - 1] instanceof Throwable last) {
      failure = last;
      arguments = Arrays.copyOf(arguments, arguments.length - 1);
    }
    if (failure == null
        || failure instanceof RedactedException
        || !level.isGreaterOrEqual(logger.getEffectiveLevel())
        || logger.getName().startsWith("org.springframework.boot.")) {
      return FilterReply.NEUTRAL;
    }
    // Some libraries repeat the exception's message in their own.
    String own = failure.getMessage();
    String text =
        format == null || own == null || own.isEmpty()
            ? format
            : format.replace(own, RowDataRedaction.messageOf(failure));
    logger.log(
        marker,
        Logger.FQCN,
        Level.toLocationAwareLoggerInteger(level),
        text,
        arguments,
        new RedactedException(failure, 0));
    return FilterReply.DENY;
  }
}
