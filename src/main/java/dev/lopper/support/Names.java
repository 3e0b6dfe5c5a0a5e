package dev.lopper.support;

import java.util.regex.Pattern;

/** The rule for names that appear in a route: tables, destinations, sources, tokens. */
public final class Names {
  public static final String RULE = "A name has 1 to 100 letters, digits, '_' or '-'.";
  private static final Pattern VALID = Pattern.compile("[A-Za-z0-9_-]{1,100}");

  private Names() {}

  public static boolean valid(String name) {
    return VALID.matcher(name).matches();
  }

  public static String check(String name) {
    if (!valid(name)) {
      throw RefusedException.invalid("name", RULE);
    }
    return name;
  }
}
