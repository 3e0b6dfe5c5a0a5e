package dev.lopper.sandbox.syntax;

import dev.lopper.sandbox.model.SqlType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An expression. */
public sealed interface Expr {
  Expr NULL = new Literal(SqlType.NULL, "");
  Expr TRUE = new Literal(SqlType.BOOL, "true");
  Expr FALSE = new Literal(SqlType.BOOL, "false");

  static Call call(String name, Expr... arguments) {
    return new Call(name, List.of(arguments));
  }

  /** A literal, or the value of a query parameter. */
  record Literal(SqlType type, String text) implements Expr {}

  /** A column or a table alias, and perhaps fields within it. */
  record Name(List<String> path) implements Expr {}

  /** A bare word with a meaning of its own: a date part, {@code DEFAULT}, or COUNT's {@code *}. */
  record Word(String text) implements Expr {}

  /** A function or an operator. AND and OR take all their operands at once. */
  record Call(String name, List<Expr> arguments) implements Expr {}

  /** A call with the clauses that only aggregate and window functions take. */
  record Aggregate(
      Call call,
      boolean distinct,
      boolean ignoreNulls,
      List<Order> order,
      long limit,
      @Nullable Window over)
      implements Expr {}

  /** CAST or SAFE_CAST. */
  record Cast(Expr operand, SqlType type, boolean safe) implements Expr {}

  /** A STRUCT constructor; a nameless field has an empty name. */
  record Struct(List<String> names, List<Expr> values) implements Expr {}

  /** A subquery, used as {@code SCALAR}, {@code EXISTS}, {@code ARRAY}, or {@code IN}. */
  record Subquery(String use, Query query, Expr operand) implements Expr {}

  /** One key of an ORDER BY; {@code direction} is made of keywords alone. */
  record Order(Expr key, String direction) {}

  /** An OVER clause; {@code frame} is made of keywords and digits alone. */
  record Window(List<Expr> partition, List<Order> order, String frame) {}
}
