package dev.lopper.insight.check;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.CaseExpression;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.ExpressionVisitorAdapter;
import net.sf.jsqlparser.expression.ExtractExpression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.TimezoneExpression;
import net.sf.jsqlparser.expression.UserVariable;
import net.sf.jsqlparser.expression.WhenClause;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.NotEqualsTo;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.statement.select.ParenthesedSelect;
import net.sf.jsqlparser.statement.select.Select;

/** Turns JSqlParser's expressions into terms, and has every subquery in them read. */
record TermReader(QueryReader queries, NameScope scope) {
  /** What is not known until rows have been read, whatever its arguments. */
  private static final Set<String> NEVER_CONSTANT =
      Set.of(
          ("RAND GENERATE_UUID MIN MAX COUNT COUNTIF SUM AVG ANY_VALUE MIN_BY MAX_BY ARRAY_AGG"
                  + " STRING_AGG LOGICAL_AND LOGICAL_OR APPROX_COUNT_DISTINCT")
              .split(" "));

  Term read(Expression expression) {
    queries.scans().countExpression();
    if (expression instanceof Column column) {
      return column(column);
    }
    if (expression instanceof UserVariable parameter) {
      return new Term(
          Term.Kind.CONSTANT, queries.scans().valueOf(parameter.getName()), List.of(), parameter);
    }
    if (expression instanceof CaseExpression choice && choice.getSwitchExpression() == null) {
      return searchedCase(choice);
    }
    if (expression instanceof Select select) {
      AtomicBoolean dependent = new AtomicBoolean();
      queries.read(select, scope.noting(() -> dependent.set(true)));
      return new Term(
          Term.Kind.SUBQUERY, dependent.get() ? "" : Term.SELF_CONTAINED, List.of(), select);
    }
    if (expression instanceof ExpressionList<?> list) {
      return list.size() == 1 ? read(list.get(0)) : Term.call("LIST", readAll(list), list);
    }
    if (expression instanceof AndExpression || expression instanceof OrExpression) {
      return chain((BinaryExpression) expression);
    }
    if (expression instanceof BinaryExpression binary) {
      String operator = binary.getStringExpression().toUpperCase(Locale.ROOT);
      Term term = call(operator, binary, binary.getLeftExpression(), binary.getRightExpression());
      return negatedIf(binary instanceof NotEqualsTo, term, binary);
    }
    if (expression instanceof Function function) {
      return function(function);
    }
    return special(expression);
  }

  private Term special(Expression expression) {
    if (expression instanceof Between between) {
      return negatedIf(
          between.isNot(),
          call(
              "BETWEEN",
              between,
              between.getLeftExpression(),
              between.getBetweenExpressionStart(),
              between.getBetweenExpressionEnd()),
          between);
    }
    if (expression instanceof InExpression in) {
      return negatedIf(
          in.isNot(), call("IN", in, in.getLeftExpression(), in.getRightExpression()), in);
    }
    if (expression instanceof IsNullExpression test) {
      return negatedIf(test.isNot(), call("IS NULL", test, test.getLeftExpression()), test);
    }
    if (expression instanceof NotExpression not) {
      return call("NOT", not, not.getExpression());
    }
    if (expression instanceof CastExpression cast && cast.getColDataType() != null) {
      String type = cast.getColDataType().getDataType().toUpperCase(Locale.ROOT);
      boolean safe = cast.toString().regionMatches(true, 0, "SAFE_", 0, 5);
      return call((safe ? "SAFE_CAST AS " : "CAST AS ") + type, cast, cast.getLeftExpression());
    }
    if (expression instanceof ExtractExpression extract) {
      String name = "EXTRACT " + extract.getName().toUpperCase(Locale.ROOT);
      return extract.getExpression() instanceof TimezoneExpression zoned
          ? call(name, extract, zoned.getLeftExpression(), zoned.getTimezoneExpressions().get(0))
          : call(name, extract, extract.getExpression());
    }
    List<Term> inside = readAll(Parts.of(expression));
    if (expression instanceof AnalyticExpression) {
      return Term.leaf(Term.Kind.OTHER, expression);
    }
    return inside.isEmpty()
        ? Term.leaf(Term.Kind.CONSTANT, expression)
        : Term.call("", inside, expression);
  }

  /** As nested IFs, so that a choice by constants can be made. */
  private Term searchedCase(CaseExpression choice) {
    Term rest =
        choice.getElseExpression() == null
            ? Term.leaf(Term.Kind.CONSTANT, "NULL")
            : read(choice.getElseExpression());
    for (int i = choice.getWhenClauses().size() - 1; i >= 0; i--) {
      WhenClause when = choice.getWhenClauses().get(i);
      rest =
          Term.call(
              "IF",
              List.of(read(when.getWhenExpression()), read(when.getThenExpression()), rest),
              choice);
    }
    return rest;
  }

  static List<String> path(Column column) {
    List<String> path = new ArrayList<>();
    if (column.getTable() != null) {
      path.addAll(QueryReader.path(column.getTable()));
    }
    path.add(QueryReader.unquoted(column.getColumnName()));
    return path;
  }

  private Term column(Column column) {
    String name = column.getFullyQualifiedName().toUpperCase(Locale.ROOT);
    boolean keyword = name.startsWith("CURRENT_") && !scope.knows(name);
    return keyword || name.equals("TRUE") || name.equals("FALSE")
        ? Term.leaf(Term.Kind.CONSTANT, column)
        : scope.resolve(path(column), column);
  }

  private Term function(Function function) {
    String name =
        SqlPlaceholders.restore(String.valueOf(function.getName()))
            .toUpperCase(Locale.ROOT)
            .replace("SAFE.", "");
    List<Term> arguments = new ArrayList<>();
    if (function.getParameters() != null) {
      // A unit such as DAY looks like a column, and a table may have one of that name.
      int unit =
          name.endsWith("_TRUNC") || name.equals("LAST_DAY") ? 1 : name.endsWith("_DIFF") ? 2 : -1;
      for (Expression parameter : function.getParameters()) {
        arguments.add(
            arguments.size() == unit ? Term.leaf(Term.Kind.CONSTANT, parameter) : read(parameter));
      }
    }
    return NEVER_CONSTANT.contains(name)
        ? Term.leaf(Term.Kind.OTHER, function)
        : Term.call(name, arguments, function);
  }

  /** A long run of ANDs or ORs is nested as deep as it is long, so it is walked in a loop. */
  private Term chain(BinaryExpression top) {
    Deque<Expression> operands = new ArrayDeque<>();
    Expression left = top;
    while (left.getClass() == top.getClass()) {
      operands.addFirst(((BinaryExpression) left).getRightExpression());
      left = ((BinaryExpression) left).getLeftExpression();
    }
    operands.addFirst(left);
    return Term.call(
        top instanceof AndExpression ? "AND" : "OR", readAll(List.copyOf(operands)), top);
  }

  private Term call(String name, Expression source, Expression... arguments) {
    return Term.call(name, readAll(List.of(arguments)), source);
  }

  private List<Term> readAll(List<? extends Expression> expressions) {
    return expressions.stream().map(this::read).toList();
  }

  private static Term negatedIf(boolean negated, Term term, Expression source) {
    return negated ? Term.call("NOT", List.of(term), source) : term;
  }

  /** The columns, calls and subqueries in an expression of any other kind, such as CASE. */
  private static final class Parts extends ExpressionVisitorAdapter<Boolean> {
    private final List<Expression> found = new ArrayList<>();

    static List<Expression> of(Expression expression) {
      Parts parts = new Parts();
      expression.accept(parts, null);
      return parts.found;
    }

    @Override
    public <S> Boolean visit(Column column, S context) {
      return found.add(column);
    }

    @Override
    public <S> Boolean visit(Function function, S context) {
      return found.add(function);
    }

    @Override
    public <S> Boolean visit(Select select, S context) {
      return found.add(select);
    }

    @Override
    public <S> Boolean visit(ParenthesedSelect select, S context) {
      return found.add(select);
    }
  }
}
