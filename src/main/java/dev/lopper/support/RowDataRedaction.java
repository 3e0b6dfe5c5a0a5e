package dev.lopper.support;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps the values of rows out of errors. Errors reach viewers, the log and the webhook, while
 * BigQuery, PostgreSQL and libraries quote the value that they stumble on.
 */
public final class RowDataRedaction {
  // What comes before a value: a colon, a quote, a bracket, a number, or a word that announces one.
  private static final Pattern START_OF_A_VALUE =
      Pattern.compile(
          "(?i)[:=(\\[{<\"`\\n]|(?<!\\p{L})'|(?<![\\p{L}\\d])\\d|(?<=\\b(?:value|key)) ");

  /**
   * PostgreSQL's classes for bad values, broken constraints, users' functions and its own faults.
   */
  private static final Set<String> QUOTING_CLASSES = Set.of("22", "23", "P0", "XX");

  private RowDataRedaction() {}

  /** The words that open someone else's message, up to where a value could begin. */
  public static String removeFrom(String message) {
    Matcher value = START_OF_A_VALUE.matcher(message);
    return value.find() ? message.substring(0, value.start()).strip() + " […]" : message;
  }

  /** A failure's message: whole if failures of its kind never quote rows. */
  public static String messageOf(Throwable failure) {
    String message = failure.getMessage();
    if (message == null) {
      return failure.getClass().getSimpleName();
    }
    if (!mayQuote(failure)) {
      return message;
    }
    return failure instanceof SQLException sql
        ? removeFrom(message.replaceFirst("^(ERROR|FATAL): ", ""))
            + " (SQLSTATE "
            + sql.getSQLState()
            + ")"
        : removeFrom(message);
  }

  private static boolean mayQuote(Throwable failure) {
    if (failure instanceof SQLException sql) {
      String state = sql.getSQLState();
      return state != null && QUOTING_CLASSES.stream().anyMatch(state::startsWith);
    }
    // Jackson 2's failures to parse are IOExceptions too.
    return !(failure instanceof WithoutRowData
        || failure instanceof NullPointerException
        || (failure instanceof IOException && failure.getClass().getName().startsWith("java")));
  }

  /** Marks an exception whose message never holds a row's values. */
  public interface WithoutRowData {}
}
