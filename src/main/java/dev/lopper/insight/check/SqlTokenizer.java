package dev.lopper.insight.check;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Cuts GoogleSQL into words and signs, without its comments. Every string comes out in single
 * quotes, and a quoted path as its parts, neither with anything to escape.
 */
final class SqlTokenizer {
  private static final Pattern QUOTE = Pattern.compile("(?i)(?:rb?|br?)?('''|\"\"\"|'|\")|(`)");
  private static final Pattern PLAIN =
      Pattern.compile(
          "\\d++(?:\\.\\d*+)?(?:[eE][+-]?\\d++)?(?!\\w)|@{0,2}\\w++|<=|>=|<>|!=|=>|<<|\\|\\||\\|>|\\S");

  private static final Pattern AWKWARD = Pattern.compile("['`\\\\\\r\\n]");

  private SqlTokenizer() {}

  /** The parts of a quoted path all have the position of the whole path. */
  record Token(String text, int start, int end) {
    /** In capitals, without backticks. */
    String word() {
      return QueryReader.unquoted(text).toUpperCase(Locale.ROOT);
    }
  }

  static List<String> of(String sql) {
    return located(sql).stream().map(Token::text).toList();
  }

  static List<Token> located(String sql) {
    List<Token> tokens = new ArrayList<>();
    Matcher quote = QUOTE.matcher(sql);
    Matcher plain = PLAIN.matcher(sql);
    int at = 0;
    while (at < sql.length()) {
      if (sql.startsWith("--", at) || sql.startsWith("#", at)) {
        at = after(sql, "\n", at);
      } else if (sql.startsWith("/*", at)) {
        at = after(sql, "*/", at + 2);
      } else if (quote.region(at, sql.length()).lookingAt()) {
        String mark = quote.group(1) != null ? quote.group(1) : "`";
        int end = closing(sql, mark, quote.end());
        String content = sql.substring(quote.end(), end);
        int next = Math.min(end + mark.length(), sql.length());
        if (mark.equals("`")) {
          for (String part : path(AWKWARD.matcher(content).replaceAll("_"))) {
            tokens.add(new Token(part, at, next));
          }
        } else {
          tokens.add(new Token(string(sql.substring(at, next), content), at, next));
        }
        at = next;
      } else if (plain.region(at, sql.length()).lookingAt()) {
        tokens.add(new Token(plain.group(), at, plain.end()));
        at = plain.end();
      } else {
        at++;
      }
    }
    return tokens;
  }

  /** How deep its brackets go. */
  static int depth(String sql) {
    int deepest = 0;
    int depth = 0;
    for (String token : of(sql)) {
      if (token.equals("(") || token.equals("[")) {
        deepest = Math.max(deepest, ++depth);
      } else if (depth > 0 && (token.equals(")") || token.equals("]"))) {
        depth--;
      }
    }
    return deepest;
  }

  private static String string(String literal, String content) {
    boolean plain =
        !Character.isLetter(literal.charAt(0))
            && !AWKWARD.matcher(content).find()
            && !content.contains(" . ")
            && !content.contains(SqlPlaceholders.PREFIX);
    return plain ? "'" + content + "'" : SqlPlaceholders.string(literal);
  }

  private static List<String> path(String content) {
    List<String> tokens = new ArrayList<>();
    // A project in a domain, such as example.com:shop, has dots of its own.
    int afterDomain = content.indexOf(':') + 1;
    int from = 0;
    for (int dot = content.indexOf('.', afterDomain); dot >= 0; dot = content.indexOf('.', from)) {
      tokens.add("`" + content.substring(from, dot) + "`");
      tokens.add(".");
      from = dot + 1;
    }
    tokens.add("`" + content.substring(from) + "`");
    return tokens;
  }

  private static int closing(String sql, String mark, int from) {
    int at = from;
    while (at < sql.length() && !sql.startsWith(mark, at)) {
      at += sql.charAt(at) == '\\' ? 2 : 1;
    }
    return Math.min(at, sql.length());
  }

  private static int after(String sql, String mark, int from) {
    int found = sql.indexOf(mark, from);
    return found < 0 ? sql.length() : found + mark.length();
  }
}
