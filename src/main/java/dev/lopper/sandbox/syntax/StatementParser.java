package dev.lopper.sandbox.syntax;

import dev.lopper.sandbox.model.ApiException;
import dev.lopper.sandbox.syntax.SqlToken.Sort;
import dev.lopper.sandbox.syntax.Statement.Action;
import dev.lopper.sandbox.syntax.Statement.Match;
import dev.lopper.sandbox.syntax.Statement.When;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Parses one statement. */
public final class StatementParser {
  /** A statement, and the paths of the existing tables that it names. */
  public record Parsed(Statement statement, Set<List<String>> tables) {}

  private final TokenCursor in;
  private final QueryParser queries;
  private final ExpressionParser expressions;

  private StatementParser(String sql, Map<String, Expr> parameters) {
    this.in = new TokenCursor(sql);
    this.queries = new QueryParser(in, parameters);
    this.expressions = queries.expressions();
  }

  /** Parameters are keyed by lower-case name, or by position from 0. */
  public static Parsed parse(String sql, Map<String, Expr> parameters) {
    StatementParser parser = new StatementParser(sql, parameters);
    Statement statement = parser.statement();
    boolean terminated = parser.in.accept(";");
    if (parser.in.peek().sort() != Sort.END) {
      throw terminated ? ApiException.unsupported("scripts") : parser.in.expected("end of input");
    }
    return new Parsed(statement, parser.queries.tables());
  }

  public static Expr expression(String sql) {
    return new StatementParser(sql, Map.of()).expressions.expression();
  }

  private Statement statement() {
    if (in.sees("SELECT") || in.sees("WITH") || in.sees("(")) {
      return new Statement.Select(queries.query());
    }
    String verb = in.word();
    return switch (verb) {
      case "INSERT" -> insert();
      case "MERGE" -> merge();
      case "UPDATE" -> update();
      case "DELETE" -> delete();
      case "CREATE", "DROP", "ALTER", "TRUNCATE" -> new DefinitionParser(in, queries).parse(verb);
      default -> throw ApiException.unsupported("statements that start with " + verb);
    };
  }

  private Statement insert() {
    in.accept("INTO");
    List<String> target = in.path();
    queries.tables().add(target);
    boolean hasColumns = in.sees("(") && !in.peek(1).is("SELECT") && !in.peek(1).is("WITH");
    List<String> columns = hasColumns ? in.enclosed("(", in::name, ")") : List.of();
    return in.accept("VALUES")
        ? new Statement.Insert(target, columns, null, in.list(this::row))
        : new Statement.Insert(target, columns, queries.query(), List.of());
  }

  private List<Expr> row() {
    return in.parenthesized(() -> in.list(expressions::expression));
  }

  private Statement update() {
    Query.Named table = queries.named(in.path());
    When clause = assignments(Match.MATCHED, Expr.TRUE);
    List<Query.From> source = in.accept("FROM") ? List.of(queries.from()) : List.of();
    return new Statement.Merge("UPDATE", table, source, where("UPDATE"), List.of(clause));
  }

  private Statement delete() {
    in.accept("FROM");
    Query.Named table = queries.named(in.path());
    When clause = new When(Match.MATCHED, Expr.TRUE, Action.DELETE, List.of(), List.of());
    return new Statement.Merge("DELETE", table, List.of(), where("DELETE"), List.of(clause));
  }

  private Expr where(String verb) {
    if (!in.accept("WHERE")) {
      throw ApiException.invalidQuery(verb + " must have a WHERE clause");
    }
    return expressions.expression();
  }

  private Statement merge() {
    in.accept("INTO");
    Query.Named table = queries.named(in.path());
    in.expect("USING");
    Query.From source = queries.source();
    in.expect("ON");
    Expr on = expressions.expression();
    List<When> clauses = new ArrayList<>();
    do {
      clauses.add(when());
    } while (in.sees("WHEN"));
    return new Statement.Merge("MERGE", table, List.of(source), on, clauses);
  }

  private When when() {
    in.expect("WHEN");
    Match match = in.accept("NOT") ? Match.NOT_MATCHED_BY_TARGET : Match.MATCHED;
    in.expect("MATCHED");
    if (match != Match.MATCHED && !in.accept("BY", "TARGET") && in.accept("BY", "SOURCE")) {
      match = Match.NOT_MATCHED_BY_SOURCE;
    }
    Expr condition = expressions.conditionAfter("AND");
    in.expect("THEN");
    if (match == Match.NOT_MATCHED_BY_TARGET) {
      in.expect("INSERT");
      List<List<String>> columns =
          in.sees("(") ? in.enclosed("(", () -> List.of(in.name()), ")") : List.of();
      if (in.accept("ROW")) {
        return new When(match, condition, Action.INSERT, columns, List.of());
      }
      in.expect("VALUES");
      return new When(match, condition, Action.INSERT, columns, row());
    }
    if (in.accept("DELETE")) {
      return new When(match, condition, Action.DELETE, List.of(), List.of());
    }
    in.expect("UPDATE");
    return assignments(match, condition);
  }

  private When assignments(Match match, Expr condition) {
    in.expect("SET");
    List<List<String>> columns = new ArrayList<>();
    List<Expr> values = new ArrayList<>();
    do {
      columns.add(in.path());
      in.expect("=");
      values.add(expressions.expression());
    } while (in.accept(","));
    return new When(match, condition, Action.UPDATE, columns, values);
  }
}
