package dev.lopper.support;

import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.UnexpectedEndOfInputException;

/** Says what to check in broken JSON. The parser's own words may quote a secret. */
public final class JsonSyntax {
  private JsonSyntax() {}

  public static String advice(JacksonException failure) {
    return failure instanceof UnexpectedEndOfInputException
        ? "It is cut short: a quote or a brace is not closed."
        : "Check its commas, brackets and straight double quotes. JSON has no comments.";
  }
}
