package dev.lopper.support;

import java.util.regex.Pattern;

/** The rule for names that appear in a route: tables, destinations, sources, tokens. */
public final class Names {
  private static final Pattern VALID = Pattern.compile("[A-Za-z0-9_-]{1,100}");

  private Names() {}

  public static String check(String name) {
    if (!VALID.matcher(name).matches()) {
      throw RefusedException.invalid("name", "A name has 1 to 100 letters, digits, '_' or '-'.");
    }
    return name;
  }
}
