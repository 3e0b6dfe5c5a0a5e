package dev.lopper.sandbox.syntax;

import dev.lopper.sandbox.syntax.SqlToken.Sort;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Supplier;

/** Parses function calls, with the clauses of aggregate and window functions. */
final class CallParser {
  private static final Set<String> WITHOUT_PARENTHESES =
      Set.of("CURRENT_DATE", "CURRENT_DATETIME", "CURRENT_TIME", "CURRENT_TIMESTAMP");
  private static final Set<String> FRAME_WORDS =
      Set.of(
          "ROWS",
          "RANGE",
          "BETWEEN",
          "AND",
          "UNBOUNDED",
          "PRECEDING",
          "FOLLOWING",
          "CURRENT",
          "ROW");

  private final TokenCursor in;
  private final Supplier<Expr> expression;

  CallParser(TokenCursor in, Supplier<Expr> expression) {
    this.in = in;
    this.expression = expression;
  }

  boolean sees() {
    return in.peek(1).is("(")
        || (in.sees("SAFE", ".") && in.peek(3).is("("))
        || WITHOUT_PARENTHESES.contains(in.peek().text().toUpperCase(Locale.ROOT));
  }

  Expr parse() {
    if (in.accept("SAFE", ".")) {
      return Expr.call("SAFE", in.nested(this::parse));
    }
    String name = in.word();
    if (!in.accept("(")) {
      return Expr.call(name);
    }
    boolean distinct = in.accept("DISTINCT");
    List<Expr> arguments = name.equals("EXTRACT") ? extraction() : arguments(name);
    boolean ignoreNulls = in.accept("IGNORE", "NULLS");
    in.accept("RESPECT", "NULLS");
    List<Expr.Order> order = orderBy();
    long limit = in.accept("LIMIT") ? TypeParser.integer(in) : -1;
    in.expect(")");
    Expr.Window over = in.accept("OVER") ? in.parenthesized(this::window) : null;
    Expr.Call call = new Expr.Call(name, arguments);
    boolean plain = !distinct && !ignoreNulls && order.isEmpty() && limit < 0 && over == null;
    return plain ? call : new Expr.Aggregate(call, distinct, ignoreNulls, order, limit, over);
  }

  private List<Expr> arguments(String function) {
    List<Expr> arguments = new ArrayList<>();
    if (in.sees(")")) {
      return arguments;
    }
    int partAt = function.endsWith("_TRUNC") ? 1 : function.endsWith("_DIFF") ? 2 : -1;
    do {
      if (arguments.size() == partAt) {
        arguments.add(part());
      } else if (in.accept("*")) {
        arguments.add(new Expr.Word("*"));
      } else if (in.peek(1).is("=>")) {
        arguments.add(new Expr.Word(in.word()));
        in.next();
        arguments.add(expression.get());
      } else {
        arguments.add(expression.get());
      }
    } while (in.accept(","));
    return arguments;
  }

  /** Gives EXTRACT the arguments that the TRUNC functions have: value, part, zone. */
  private List<Expr> extraction() {
    Expr part = part();
    in.expect("FROM");
    Expr value = expression.get();
    return in.accept("AT", "TIME", "ZONE")
        ? List.of(value, part, expression.get())
        : List.of(value, part);
  }

  private Expr part() {
    String part = in.word();
    return new Expr.Word(in.sees("(") ? part + "(" + in.parenthesized(in::word) + ")" : part);
  }

  List<Expr.Order> orderBy() {
    return in.accept("ORDER", "BY") ? in.list(this::order) : List.of();
  }

  private Expr.Order order() {
    Expr key = expression.get();
    boolean descending = !in.accept("ASC") && in.accept("DESC");
    boolean nullsLast = !in.accept("NULLS", "FIRST") && (in.accept("NULLS", "LAST") || descending);
    return new Expr.Order(
        key, (descending ? "DESC" : "ASC") + (nullsLast ? " NULLS LAST" : " NULLS FIRST"));
  }

  private Expr.Window window() {
    List<Expr> partition = in.accept("PARTITION", "BY") ? in.list(expression) : List.of();
    List<Expr.Order> order = orderBy();
    StringJoiner frame = new StringJoiner(" ");
    while (in.peek().sort() == Sort.NUMBER || FRAME_WORDS.stream().anyMatch(in::sees)) {
      frame.add(in.next().text());
    }
    return new Expr.Window(partition, order, frame.toString());
  }
}
