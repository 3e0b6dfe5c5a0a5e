package dev.lopper.source;

import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Remembers what deleted tables used to read, so that no rule adds it again. */
@Component
class DeletedTables {
  private final JdbcClient jdbc;

  DeletedTables(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  void add(String source, Origin origin) {
    jdbc.sql("INSERT INTO deleted_table VALUES (?, ?, ?) ON CONFLICT DO NOTHING")
        .params(source, origin.name())
        .param(origin.id())
        .update();
  }

  List<Origin> of(String source) {
    return jdbc.sql("SELECT origin, origin_id FROM deleted_table WHERE source_name = ?")
        .param(source)
        .query((row, index) -> new Origin(row.getString(1), row.getString(2)))
        .list();
  }
}
