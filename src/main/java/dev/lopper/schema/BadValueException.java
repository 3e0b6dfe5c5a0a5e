package dev.lopper.schema;

/** A value that its column cannot hold exactly. The message is fit to show to the sender. */
public final class BadValueException extends RuntimeException {
  private static final int LONGEST_QUOTE = 60;

  public BadValueException(String message) {
    super(message, null, false, false);
  }

  /** Quotes the start of the text, followed by what is wrong with it. */
  public static BadValueException of(String text, String fault) {
    String shown =
        text.codePointCount(0, text.length()) <= LONGEST_QUOTE
            ? text
            : text.substring(0, text.offsetByCodePoints(0, LONGEST_QUOTE)) + "…";
    // PostgreSQL stores these messages, and its text cannot hold NUL.
    return new BadValueException("'" + shown.replace('\0', '\uFFFD') + "' " + fault);
  }

  public String reason() {
    return String.valueOf(getMessage());
  }
}
