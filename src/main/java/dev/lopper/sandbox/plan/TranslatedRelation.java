package dev.lopper.sandbox.plan;

import dev.lopper.sandbox.model.DuckSql;
import dev.lopper.sandbox.model.Field;
import java.util.List;

/** A translated query or FROM item. */
record TranslatedRelation(String sql, List<ScopedColumn> columns) {
  TranslatedRelation {
    DuckSql.requireBounded(sql);
  }

  List<Field> fields() {
    return columns.stream().map(column -> Field.of(column.name(), column.value().type())).toList();
  }

  TranslatedRelation read() {
    columns.forEach(column -> column.onRead().run());
    return this;
  }
}
