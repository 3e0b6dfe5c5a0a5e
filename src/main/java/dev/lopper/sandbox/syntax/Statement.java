package dev.lopper.sandbox.syntax;

import dev.lopper.sandbox.model.Field;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** A statement. */
public sealed interface Statement {
  /** The API's {@code statementType}. */
  String type();

  /** The path of what it changes; empty for a query. */
  List<String> target();

  /** A query. */
  record Select(Query query) implements Statement {
    @Override
    public String type() {
      return "SELECT";
    }

    @Override
    public List<String> target() {
      return List.of();
    }
  }

  /** INSERT, from either {@code query} or {@code rows}. No columns means all of them. */
  record Insert(
      List<String> target, List<String> columns, @Nullable Query query, List<List<Expr>> rows)
      implements Statement {
    @Override
    public String type() {
      return "INSERT";
    }
  }

  /** MERGE; UPDATE and DELETE too, as one matched clause on their WHERE condition. */
  record Merge(String type, Query.Named table, List<Query.From> source, Expr on, List<When> clauses)
      implements Statement {
    @Override
    public List<String> target() {
      return table.path();
    }
  }

  /** Which rows a clause of a MERGE sees. */
  enum Match {
    MATCHED,
    NOT_MATCHED_BY_TARGET,
    NOT_MATCHED_BY_SOURCE
  }

  /** What a clause does. */
  enum Action {
    INSERT,
    UPDATE,
    DELETE
  }

  /** A WHEN clause. An insert without values is {@code INSERT ROW}. */
  record When(
      Match match, Expr condition, Action action, List<List<String>> columns, List<Expr> values) {}

  /** CREATE TABLE; {@code layout} holds its partitioning and clustering in the API's form. */
  record CreateTable(
      List<String> target,
      boolean replace,
      boolean ifAbsent,
      List<Field> fields,
      ObjectNode layout,
      Map<String, Expr> options,
      @Nullable Query query)
      implements Statement {
    @Override
    public String type() {
      return query == null ? "CREATE_TABLE" : "CREATE_TABLE_AS_SELECT";
    }
  }

  /** DROP_TABLE, TRUNCATE_TABLE, CREATE_SCHEMA or DROP_SCHEMA; lenient with IF [NOT] EXISTS. */
  record Command(String type, List<String> target, boolean lenient, boolean cascade)
      implements Statement {}

  /** ALTER TABLE. */
  record AlterTable(List<String> target, boolean lenient, List<Alteration> alterations)
      implements Statement {
    @Override
    public String type() {
      return "ALTER_TABLE";
    }
  }

  /** One action of ALTER TABLE. */
  sealed interface Alteration {}

  /** RENAME TO. */
  record Rename(String name) implements Alteration {}

  /** DROP PRIMARY KEY. */
  record DropPrimaryKey(boolean lenient) implements Alteration {}

  /** SET OPTIONS. */
  record SetOptions(Map<String, Expr> options) implements Alteration {}

  /** ADD COLUMN. */
  record AddColumn(
      Field field, @Nullable String collation, Map<String, Expr> options, boolean lenient)
      implements Alteration {}

  /** DROP COLUMN. */
  record DropColumn(String column, boolean lenient) implements Alteration {}

  /** RENAME COLUMN. */
  record RenameColumn(String column, String name) implements Alteration {}

  /** ALTER COLUMN with DROP NOT NULL, or with SET DATA TYPE if there is a {@code wider} field. */
  record AlterColumn(String column, @Nullable Field wider) implements Alteration {}
}
