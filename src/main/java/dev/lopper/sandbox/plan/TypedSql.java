package dev.lopper.sandbox.plan;

import dev.lopper.sandbox.model.DuckSql;
import dev.lopper.sandbox.model.Kind;
import dev.lopper.sandbox.model.SqlType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A translated expression, whose SQL binds as tightly as a name does.
 *
 * @param literal the text of a literal, which coerces more freely than other values
 * @param parts the values inside a STRUCT or ARRAY constructor, which may be literals
 */
record TypedSql(String sql, SqlType type, @Nullable String literal, List<TypedSql> parts) {
  TypedSql {
    DuckSql.requireBounded(sql);
  }

  static TypedSql of(String sql, SqlType type) {
    return new TypedSql(sql, type, null, List.of());
  }

  static TypedSql nullOf(SqlType type) {
    return of(DuckSql.cast("NULL", type), type);
  }

  Kind kind() {
    return type.kind();
  }

  /** SQL that sorts as the value does. */
  String sortKey() {
    return type.is(Kind.BIGNUMERIC) ? "decimal_key(" + sql + ")" : sql;
  }
}
