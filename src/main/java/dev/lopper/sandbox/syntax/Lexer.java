package dev.lopper.sandbox.syntax;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.syntax.SqlToken.Sort;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts GoogleSQL into tokens. */
final class Lexer {
  private static final Pattern BLANK = Pattern.compile("\\s+|(?:--|#)[^\\n]*|(?s)/\\*.*?\\*/");
  private static final Pattern OPENING = Pattern.compile("(?i)(rb|br|r|b|)('''|\"\"\"|'|\")|()(`)");
  private static final Pattern WORD = Pattern.compile("[A-Za-z_]\\w*");
  private static final Pattern NUMBER =
      Pattern.compile("0[xX]\\p{XDigit}+|(\\d+(\\.(?![A-Za-z_`])\\d*)?|\\.\\d+)([eE][+-]?\\d+)?");
  private static final Pattern SYMBOL =
      Pattern.compile("<=|>=|<>|!=|=>|\\|\\||[-+*/=<>(),.;\\[\\]@?&|^~]");

  private final String sql;
  private final Matcher matcher;
  private int at;

  private Lexer(String sql) {
    this.sql = sql;
    this.matcher = BLANK.matcher(sql);
  }

  static List<SqlToken> tokens(String sql) {
    Lexer lexer = new Lexer(sql);
    List<SqlToken> tokens = new ArrayList<>();
    while (lexer.at < sql.length()) {
      if (!lexer.accept(BLANK)) {
        tokens.add(lexer.token());
      }
    }
    tokens.add(new SqlToken(Sort.END, "", sql.length(), sql.length()));
    return tokens;
  }

  static ApiException error(String sql, int offset, String message) {
    long line = 1 + sql.chars().limit(offset).filter(c -> c == '\n').count();
    int column = offset - sql.lastIndexOf('\n', offset - 1);
    return ApiException.invalidQuery(
        "Syntax error: " + message + " at [" + line + ":" + column + "]");
  }

  private SqlToken token() {
    int start = at;
    if (sql.startsWith("/*", at)) {
      throw error(sql, at, "Unclosed comment");
    }
    if (accept(OPENING)) {
      return matcher.group(4) != null
          ? quoted(start, "", "`")
          : quoted(start, matcher.group(1).toLowerCase(Locale.ROOT), matcher.group(2));
    }
    Sort sort;
    if (accept(WORD)) {
      sort = Sort.WORD;
    } else if (accept(NUMBER)) {
      sort = Sort.NUMBER;
    } else if (accept(SYMBOL)) {
      sort = Sort.SYMBOL;
    } else {
      throw error(sql, at, "Illegal input character \"" + sql.charAt(at) + "\"");
    }
    return new SqlToken(sort, matcher.group(), start, at);
  }

  private SqlToken quoted(int start, String prefix, String quote) {
    boolean bytes = prefix.contains("b");
    ByteArrayOutputStream value = new ByteArrayOutputStream();
    while (!sql.startsWith(quote, at)) {
      if (at >= sql.length() - 1 || (quote.length() == 1 && "\r\n".indexOf(sql.charAt(at)) >= 0)) {
        throw error(sql, start, "Unclosed string literal or identifier");
      }
      int character = sql.codePointAt(at);
      at += Character.charCount(character);
      if (character == '\\' && prefix.contains("r")) {
        value.write('\\');
        character = sql.codePointAt(at);
        at += Character.charCount(character);
      } else if (character == '\\') {
        character = escape();
        if (bytes) {
          value.write(character);
          continue;
        }
      }
      value.writeBytes(Character.toString(character).getBytes(UTF_8));
    }
    at += quote.length();
    if (bytes) {
      return new SqlToken(
          Sort.BYTES, Base64.getEncoder().encodeToString(value.toByteArray()), start, at);
    }
    Sort sort = quote.equals("`") ? Sort.QUOTED_NAME : Sort.STRING;
    if (sort == Sort.QUOTED_NAME && value.size() == 0) {
      throw error(sql, start, "Invalid empty identifier");
    }
    return new SqlToken(sort, value.toString(UTF_8), start, at);
  }

  private int escape() {
    char letter = sql.charAt(at++);
    int simple = "abfnrtv\\?\"'`".indexOf(letter);
    if (simple >= 0) {
      return "\007\b\f\n\r\t\013\\?\"'`".charAt(simple);
    }
    return switch (letter) {
      case 'x', 'X' -> digits(at, 2, 16);
      case 'u' -> digits(at, 4, 16);
      case 'U' -> digits(at, 8, 16);
      default -> digits(at - 1, 3, 8);
    };
  }

  private int digits(int from, int count, int radix) {
    try {
      int value = Integer.parseUnsignedInt(sql, from, from + count, radix);
      if (Character.isValidCodePoint(value) && Character.getType(value) != Character.SURROGATE) {
        at = from + count;
        return value;
      }
    } catch (NumberFormatException | IndexOutOfBoundsException e) {
      throw error(sql, from, "Illegal escape sequence");
    }
    throw error(sql, from, "Illegal escape sequence");
  }

  private boolean accept(Pattern pattern) {
    boolean found = matcher.usePattern(pattern).region(at, sql.length()).lookingAt();
    if (found) {
      at = matcher.end();
    }
    return found;
  }
}
