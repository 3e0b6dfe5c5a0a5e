package dev.lopper.access;

import dev.lopper.support.Page;
import dev.lopper.support.PageRequest;
import dev.lopper.support.Texts;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Clock;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Who changed what, and when. Entries are only ever added. */
@Repository
public class AuditLog {
  /** Narrows the log to exact matches. A part that is absent or blank matches everything. */
  public record Filter(
      @Nullable String actor, @Nullable String subjectKind, @Nullable String subjectName) {}

  private final JdbcClient jdbc;
  private final JsonMapper json;
  private final Clock clock;

  AuditLog(JdbcClient jdbc, JsonMapper json, Clock clock) {
    this.jdbc = jdbc;
    this.json = json;
    this.clock = clock;
  }

  /**
   * Adds an entry in the caller's transaction, in the name of whoever is acting on this thread.
   * Both values are stored as JSON and shown as they are, so pass a view that holds no secret.
   */
  public void record(
      String action,
      String subjectKind,
      String subjectName,
      @Nullable Object before,
      @Nullable Object after) {
    jdbc.sql(
            """
            INSERT INTO audit_entry
              (at, actor, action, subject_kind, subject_name, old_value, new_value)
            VALUES (?, ?, ?, ?, ?, ?::json, ?::json)
            """)
        .params(
            Timestamp.from(clock.instant()), Actor.currentName(), action, subjectKind, subjectName)
        .param(before == null ? null : json.writeValueAsString(before))
        .param(after == null ? null : json.writeValueAsString(after))
        .update();
  }

  /** Newest first. */
  public Page<AuditEntry> list(Filter filter, PageRequest page) {
    List<AuditEntry> entries =
        jdbc.sql(
                """
                SELECT * FROM audit_entry
                WHERE id < :cursor
                  AND (:actor = '' OR actor = :actor)
                  AND (:kind = '' OR subject_kind = :kind)
                  AND (:name = '' OR subject_name = :name)
                ORDER BY id DESC LIMIT :limit
                """)
            .param("cursor", page.numericCursor(Long.MAX_VALUE))
            .param("actor", Texts.orEmpty(filter.actor()))
            .param("kind", Texts.orEmpty(filter.subjectKind()))
            .param("name", Texts.orEmpty(filter.subjectName()))
            .param("limit", page.size() + 1)
            .query((row, number) -> entry(row))
            .list();
    return Page.of(entries, page.size(), entry -> Long.toString(entry.id()));
  }

  public List<String> subjectKinds() {
    return jdbc.sql("SELECT DISTINCT subject_kind FROM audit_entry ORDER BY 1")
        .query((row, number) -> row.getString(1))
        .list();
  }

  private AuditEntry entry(ResultSet row) throws SQLException {
    return new AuditEntry(
        row.getLong("id"),
        row.getTimestamp("at").toInstant(),
        row.getString("actor"),
        row.getString("action"),
        row.getString("subject_kind"),
        row.getString("subject_name"),
        parse(row.getString("old_value")),
        parse(row.getString("new_value")));
  }

  private @Nullable JsonNode parse(@Nullable String text) {
    return text == null ? null : json.readTree(text);
  }
}
