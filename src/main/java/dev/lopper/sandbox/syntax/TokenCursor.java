package dev.lopper.sandbox.syntax;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.syntax.SqlToken.Sort;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;

/** A parser's place in the tokens. */
final class TokenCursor {
  private static final Set<String> RESERVED =
      Set.of(
          """
          ALL AND ANY ARRAY AS ASC ASSERT_ROWS_MODIFIED AT BETWEEN BY CASE CAST COLLATE CONTAINS
          CREATE CROSS CUBE CURRENT DEFAULT DEFINE DESC DISTINCT ELSE END ENUM ESCAPE EXCEPT EXCLUDE
          EXISTS EXTRACT FALSE FETCH FOLLOWING FOR FROM FULL GROUP GROUPING GROUPS HASH HAVING IF
          IGNORE IN INNER INTERSECT INTERVAL INTO IS JOIN LATERAL LEFT LIKE LIMIT LOOKUP MERGE
          NATURAL NEW NO NOT NULL NULLS OF ON OR ORDER OUTER OVER PARTITION PRECEDING PROTO QUALIFY
          RANGE RECURSIVE RESPECT RIGHT ROLLUP ROWS SELECT SET SOME STRUCT TABLESAMPLE THEN TO TREAT
          TRUE UNBOUNDED UNION UNNEST USING WHEN WHERE WINDOW WITH WITHIN"""
              .split("\\s"));

  /** How deep a statement's tree may be. A link of a chain counts one, and a bracket eight. */
  private static final int DEEPEST = 1000;

  private static final int BRACKET = 8;

  private final String sql;
  private final List<SqlToken> tokens;
  private int at;
  private int depth;

  TokenCursor(String sql) {
    this.sql = sql;
    this.tokens = Lexer.tokens(sql);
  }

  SqlToken peek() {
    return peek(0);
  }

  SqlToken peek(int ahead) {
    return tokens.get(Math.max(0, Math.min(at + ahead, tokens.size() - 1)));
  }

  SqlToken next() {
    SqlToken token = peek();
    at++;
    return token;
  }

  boolean sees(String... sequence) {
    for (int i = 0; i < sequence.length; i++) {
      if (!peek(i).is(sequence[i])) {
        return false;
      }
    }
    return true;
  }

  boolean accept(String... sequence) {
    boolean found = sees(sequence);
    if (found) {
      at += sequence.length;
    }
    return found;
  }

  void expect(String... sequence) {
    if (!accept(sequence)) {
      throw expected("\"" + String.join(" ", sequence) + "\"");
    }
  }

  boolean seesName() {
    SqlToken token = peek();
    return token.sort() == Sort.QUOTED_NAME
        || (token.sort() == Sort.WORD && !RESERVED.contains(token.text().toUpperCase(Locale.ROOT)));
  }

  String name() {
    if (!seesName()) {
      throw expected("an identifier");
    }
    return next().text();
  }

  /** A name after a dot, where even a reserved word needs no quotes. */
  String member() {
    return peek().sort() == Sort.WORD ? next().text() : name();
  }

  /** Any bare word, in upper case. */
  String word() {
    if (peek().sort() != Sort.WORD) {
      throw expected("a keyword");
    }
    return next().text().toUpperCase(Locale.ROOT);
  }

  /** An optional alias; empty for none. */
  String alias() {
    return accept("AS") || seesName() ? name() : "";
  }

  /** A table's path, whose project may hold dashes without quotes. */
  List<String> path() {
    StringBuilder first = new StringBuilder(name());
    while (peek().start() == peek(-1).end()
        && (sees("-")
            || peek(-1).is("-")
            || (peek().sort() == Sort.WORD && peek(-1).sort() == Sort.NUMBER))) {
      first.append(next().text());
    }
    List<String> path = new ArrayList<>(List.of(first.toString()));
    while (accept(".")) {
      path.add(member());
    }
    return path;
  }

  <T> List<T> list(Supplier<T> item) {
    List<T> items = new ArrayList<>();
    do {
      items.add(item.get());
    } while (accept(","));
    return items;
  }

  <T> List<T> enclosed(String open, Supplier<T> item, String close) {
    expect(open);
    List<T> items = sees(close) ? List.of() : list(item);
    expect(close);
    return items;
  }

  <T> T parenthesized(Supplier<T> item) {
    expect("(");
    T value = item.get();
    expect(")");
    return value;
  }

  /** Every recursion passes through here, so that no text can overflow the stack. */
  <T> T nested(Supplier<T> item) {
    return within(BRACKET, item);
  }

  /** One of many operands, whose chains do not add up. */
  <T> T sibling(Supplier<T> item) {
    return within(0, item);
  }

  private <T> T within(int levels, Supplier<T> item) {
    int outer = depth;
    descend(levels);
    T value = item.get();
    depth = outer;
    return value;
  }

  /** Counts a link of a chain such as {@code a + b + c}, until what encloses it ends. */
  void link() {
    descend(1);
  }

  private void descend(int levels) {
    depth += levels;
    if (depth > DEEPEST) {
      throw Lexer.error(sql, peek().start(), "The statement is nested too deeply");
    }
  }

  /** The text that {@code parse} consumes. */
  String sourceOf(Runnable parse) {
    int start = peek().start();
    parse.run();
    return sql.substring(start, peek(-1).end());
  }

  ApiException expected(String what) {
    SqlToken found = peek();
    String got = found.sort() == Sort.END ? "end of statement" : "\"" + found.text() + "\"";
    return Lexer.error(
        sql,
        found.start(),
        "Expected " + what + " (or syntax that the sandbox lacks) but got " + got);
  }
}
