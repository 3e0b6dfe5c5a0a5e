package dev.lopper.sandbox.syntax;

import static dev.lopper.sandbox.syntax.Expr.call;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.model.Field;
import dev.lopper.sandbox.model.Kind;
import dev.lopper.sandbox.model.SqlType;
import dev.lopper.sandbox.syntax.SqlToken.Sort;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;

/** Parses expressions, loosest operator first. */
final class ExpressionParser {
  private static final List<String> COMPARISONS = List.of("=", "!=", "<>", "<", "<=", ">", ">=");
  private static final List<List<String>> ARITHMETIC =
      List.of(List.of("|"), List.of("^"), List.of("&"), List.of("+", "-"), List.of("*", "/", "||"));

  private final TokenCursor in;
  private final Supplier<Query> query;
  private final Map<String, Expr> parameters;
  private final CallParser calls;
  private int positionalParameters;

  ExpressionParser(TokenCursor in, Supplier<Query> query, Map<String, Expr> parameters) {
    this.in = in;
    this.query = query;
    this.parameters = parameters;
    this.calls = new CallParser(in, this::expression);
  }

  Expr expression() {
    return in.nested(() -> chain("OR", () -> chain("AND", this::negation)));
  }

  /** The condition after a keyword; TRUE if the keyword is not there. */
  Expr conditionAfter(String keyword) {
    return in.accept(keyword) ? expression() : Expr.TRUE;
  }

  List<Expr.Order> orderBy() {
    return calls.orderBy();
  }

  private Expr chain(String operator, Supplier<Expr> operand) {
    List<Expr> operands = new ArrayList<>();
    do {
      operands.add(in.sibling(operand));
    } while (in.accept(operator));
    return operands.size() == 1 ? operands.get(0) : new Expr.Call(operator, operands);
  }

  private Expr negation() {
    return in.accept("NOT") ? call("NOT", in.nested(this::negation)) : comparison();
  }

  private Expr comparison() {
    Expr left = arithmetic(0);
    for (String operator : COMPARISONS) {
      if (in.accept(operator)) {
        Expr right = arithmetic(0);
        boolean unequal = operator.equals("!=") || operator.equals("<>");
        return unequal ? call("NOT", call("=", left, right)) : call(operator, left, right);
      }
    }
    boolean is = in.accept("IS");
    // In a column's definition, NOT NULL may follow the default value.
    boolean negated = (is || !in.sees("NOT", "NULL")) && in.accept("NOT");
    Expr test;
    if (is) {
      test = is(left);
    } else if (in.accept("BETWEEN")) {
      Expr low = arithmetic(0);
      in.expect("AND");
      test = call("AND", call(">=", left, low), call("<=", left, arithmetic(0)));
    } else if (in.accept("LIKE")) {
      test = call("LIKE", left, arithmetic(0));
    } else if (in.accept("IN")) {
      test = in(left);
    } else if (negated) {
      throw in.expected("BETWEEN, IN or LIKE");
    } else {
      return left;
    }
    return negated ? call("NOT", test) : test;
  }

  private Expr is(Expr left) {
    if (in.accept("DISTINCT", "FROM")) {
      return call("IS DISTINCT FROM", left, arithmetic(0));
    }
    return call("IS " + in.word(), left);
  }

  private Expr in(Expr left) {
    if (in.accept("UNNEST")) {
      return call("IN UNNEST", left, in.parenthesized(this::expression));
    }
    if (seesSubquery()) {
      return new Expr.Subquery("IN", in.parenthesized(query), left);
    }
    List<Expr> operands = new ArrayList<>(List.of(left));
    operands.addAll(in.parenthesized(() -> in.list(this::expression)));
    return new Expr.Call("IN", operands);
  }

  private Expr arithmetic(int level) {
    if (level == ARITHMETIC.size()) {
      return unary();
    }
    Expr left = arithmetic(level + 1);
    while (in.peek().sort() == Sort.SYMBOL && ARITHMETIC.get(level).contains(in.peek().text())) {
      in.link();
      left = call(in.next().text(), left, arithmetic(level + 1));
    }
    return left;
  }

  private Expr unary() {
    if (in.accept("-")) {
      return in.peek().sort() == Sort.NUMBER ? number("-") : call("-", in.nested(this::unary));
    }
    if (in.accept("+")) {
      return in.nested(this::unary);
    }
    Expr value = primary();
    while (true) {
      if (in.sees(".") && !in.peek(1).is("*")) {
        in.next();
        in.link();
        value = member(value, in.member());
      } else if (in.accept("[")) {
        in.link();
        value = subscript(value);
        in.expect("]");
      } else {
        return value;
      }
    }
  }

  private static Expr member(Expr value, String name) {
    if (value instanceof Expr.Name parent) {
      List<String> path = new ArrayList<>(parent.path());
      path.add(name);
      return new Expr.Name(path);
    }
    return call(".", value, new Expr.Word(name));
  }

  private Expr subscript(Expr value) {
    for (String base : List.of("OFFSET", "ORDINAL", "SAFE_OFFSET", "SAFE_ORDINAL")) {
      if (in.sees(base, "(")) {
        return call("[" + in.word() + "]", value, in.parenthesized(this::expression));
      }
    }
    return call("[OFFSET]", value, expression());
  }

  private Expr number(String sign) {
    String text = in.next().text();
    boolean whole = text.matches("\\d+|0[xX].*");
    return new Expr.Literal(whole ? SqlType.INT64 : SqlType.FLOAT64, sign + text);
  }

  private Expr primary() {
    return switch (in.peek().sort()) {
      case NUMBER -> number("");
      case STRING -> new Expr.Literal(SqlType.STRING, in.next().text());
      case BYTES -> new Expr.Literal(SqlType.of(Kind.BYTES), in.next().text());
      case QUOTED_NAME -> new Expr.Name(List.of(in.name()));
      case WORD -> word();
      case SYMBOL, END -> symbol();
    };
  }

  private Expr symbol() {
    if (seesSubquery()) {
      return new Expr.Subquery("SCALAR", in.parenthesized(query), Expr.NULL);
    }
    if (in.sees("(")) {
      List<Expr> values = in.parenthesized(() -> in.list(this::expression));
      return values.size() == 1
          ? values.get(0)
          : new Expr.Struct(values.stream().map(value -> "").toList(), values);
    }
    if (in.sees("[")) {
      return new Expr.Call("ARRAY", in.enclosed("[", this::expression, "]"));
    }
    if (in.accept("@")) {
      return parameter(in.member());
    }
    if (in.accept("?")) {
      return parameter(Integer.toString(positionalParameters++));
    }
    throw in.expected("an expression");
  }

  private Expr parameter(String name) {
    Expr value = parameters.get(name.toLowerCase(Locale.ROOT));
    if (value == null) {
      throw ApiException.invalidQuery("Query parameter '" + name + "' not found");
    }
    return value;
  }

  private boolean seesSubquery() {
    return in.sees("(", "SELECT") || in.sees("(", "WITH");
  }

  private Expr word() {
    String word = in.peek().text().toUpperCase(Locale.ROOT);
    boolean typedLiteral = in.peek(1).sort() == Sort.STRING && Kind.named(word).isPresent();
    if ((typedLiteral && !word.equals("INTERVAL")) || in.sees("RANGE", "<")) {
      return new Expr.Literal(TypeParser.field(in, "").type(), in.next().text());
    }
    return switch (word) {
      case "NULL", "TRUE", "FALSE" -> {
        in.next();
        yield word.equals("NULL") ? Expr.NULL : word.equals("TRUE") ? Expr.TRUE : Expr.FALSE;
      }
      case "DEFAULT" -> new Expr.Word(in.word());
      case "CASE" -> conditional();
      case "CAST", "SAFE_CAST" -> cast();
      case "EXISTS" -> new Expr.Subquery(in.word(), in.parenthesized(query), Expr.NULL);
      case "INTERVAL" -> interval();
      case "ARRAY" -> array();
      case "STRUCT" -> struct();
      default -> calls.sees() ? calls.parse() : new Expr.Name(List.of(in.name()));
    };
  }

  private Expr conditional() {
    in.expect("CASE");
    Expr subject = in.sees("WHEN") ? null : expression();
    List<Expr> parts = new ArrayList<>();
    in.expect("WHEN");
    do {
      parts.add(subject == null ? expression() : call("=", subject, expression()));
      in.expect("THEN");
      parts.add(expression());
    } while (in.accept("WHEN"));
    parts.add(in.accept("ELSE") ? expression() : Expr.NULL);
    in.expect("END");
    return new Expr.Call("CASE", parts);
  }

  private Expr cast() {
    boolean safe = in.word().equals("SAFE_CAST");
    return in.parenthesized(
        () -> {
          Expr operand = expression();
          in.expect("AS");
          return new Expr.Cast(operand, TypeParser.field(in, "").type(), safe);
        });
  }

  private Expr interval() {
    in.expect("INTERVAL");
    Expr amount = expression();
    String part = in.word();
    if (amount instanceof Expr.Literal text && text.type().is(Kind.STRING)) {
      if (!in.accept("TO")) {
        return call("INTERVAL", new Expr.Literal(SqlType.INT64, text.text()), new Expr.Word(part));
      }
      in.word();
      if (part.equals("MONTH") || part.equals("MINUTE")) {
        throw ApiException.unsupported("an INTERVAL literal that starts at " + part);
      }
      return new Expr.Literal(SqlType.of(Kind.INTERVAL), text.text());
    }
    return call("INTERVAL", amount, new Expr.Word(part));
  }

  private Expr array() {
    if (in.sees("ARRAY", "(")) {
      return new Expr.Subquery(in.word(), in.parenthesized(query), Expr.NULL);
    }
    if (in.sees("ARRAY", "<")) {
      SqlType type = TypeParser.field(in, "").type();
      return new Expr.Cast(symbol(), type, false);
    }
    in.next();
    return symbol();
  }

  private Expr struct() {
    if (in.sees("STRUCT", "<")) {
      SqlType type = TypeParser.field(in, "").type();
      List<String> names = type.fields().stream().map(Field::name).toList();
      return new Expr.Cast(
          new Expr.Struct(names, in.enclosed("(", this::expression, ")")), type, false);
    }
    in.next();
    List<Query.Single> fields = in.enclosed("(", this::aliased, ")");
    return new Expr.Struct(
        fields.stream().map(Query.Single::alias).toList(),
        fields.stream().map(Query.Single::value).toList());
  }

  /** An expression with its alias, or else the one that its last name implies. */
  Query.Single aliased() {
    Expr value = expression();
    String alias = in.alias();
    if (alias.isEmpty() && value instanceof Expr.Name name) {
      alias = name.path().get(name.path().size() - 1);
    }
    return new Query.Single(value, alias);
  }
}
