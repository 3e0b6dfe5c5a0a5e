package dev.lopper.support;

import java.util.List;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;

/** Names the usual slips in typed JSON. The parser's own words quote values, and its settings. */
public final class JsonSyntax {
  private record Slip(Pattern sign, String advice) {
    Slip(String sign, String advice) {
      this(Pattern.compile(sign), advice);
    }
  }

  private static final List<Slip> SLIPS =
      List.of(
          new Slip(
              "^Unexpected end-of-input", "It is cut short: a quote or a brace is not closed."),
          new Slip("^Trailing token", "Something follows its closing brace."),
          new Slip("^Unexpected character \\('[/#]'", "JSON has no comments."),
          new Slip("^Unexpected character \\('`'", "Remove the backticks around it."),
          new Slip(
              "^Unexpected character \\('['\u2018\u2019\u201C\u201D]'",
              "Use straight double quotes."),
          new Slip(
              "^Unexpected character \\('[]}]'",
              "Remove the comma before the closing bracket, or add the missing value."),
          new Slip(
              "^Unexpected character \\('\u00A0'", "Replace the no-break space by a plain one."),
          new Slip("^Unexpected char.*expecting comma", "A comma or a quote is missing."),
          new Slip("^Unexpected char.*expecting double-quote", "Put names in double quotes."),
          new Slip(
              "^Unrecognized token",
              "Put text in double quotes, and write true, false and null in lower case."),
          new Slip("^Non-standard token", "NaN and Infinity are not numbers here."),
          new Slip("^Invalid numeric value", "Write a number like 7 or 0.5, or put it in quotes."),
          new Slip("^Illegal unquoted", "Within text, write a line break as \\n and a tab as \\t."),
          new Slip("^Unrecognized character escape", "Within text, write a backslash twice."));

  private JsonSyntax() {}

  /** A sentence on what to fix, which quotes nothing of the input. */
  public static String advice(JacksonException failure) {
    String message = String.valueOf(failure.getOriginalMessage());
    return SLIPS.stream()
        .filter(slip -> slip.sign().matcher(message).find())
        .map(Slip::advice)
        .findFirst()
        .orElse("Check its quotes, colons, commas and brackets.");
  }
}
