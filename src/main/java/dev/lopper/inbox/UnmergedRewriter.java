package dev.lopper.inbox;

import dev.lopper.change.Change;
import dev.lopper.table.ReplicatedTable;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** Rewrites every change of a table that is pending or quarantined. No flush may be running. */
@Service
public class UnmergedRewriter {

  private final JdbcClient jdbc;
  private final MergeBarriers barriers;
  private final PendingSegments segments;
  private final QuarantineClaims quarantine;
  private final QuarantineIndex index;

  UnmergedRewriter(
      JdbcClient jdbc,
      MergeBarriers barriers,
      PendingSegments segments,
      QuarantineClaims quarantine,
      QuarantineIndex index) {
    this.jdbc = jdbc;
    this.barriers = barriers;
    this.segments = segments;
    this.quarantine = quarantine;
    this.index = index;
  }

  /** A pending change for which there is no replacement is removed. A quarantined one stays. */
  @Transactional(propagation = Propagation.MANDATORY)
  public void rewrite(long tableId, Function<Change, Optional<Change>> replacement) {
    for (long number : segments.numbers(tableId, 0, barriers.lockLastSegment(tableId))) {
      List<Change> changes = segments.read(tableId, number);
      List<Change> replaced =
          changes.stream().flatMap(replacement.andThen(Optional::stream)).toList();
      if (!replaced.equals(changes)) {
        segments.replace(tableId, number, replaced);
      }
    }
    if (quarantine.anyChange(tableId)) {
      index.lock(tableId);
      quarantine.forEach(
          tableId,
          entry -> replacement.apply(entry.change()).ifPresent(now -> store(entry.id(), now)));
      jdbc.sql("UPDATE quarantine SET indexed_for = NULL WHERE table_id = ?")
          .param(tableId)
          .update();
    }
  }

  private void store(long id, Change change) {
    jdbc.sql("UPDATE quarantined_change SET body = ? WHERE id = ?")
        .params(Segment.encode(List.of(change)), id)
        .update();
  }

  /**
   * Takes newly concealed columns out of all that the quarantine keeps beside its changes. Keys and
   * reasons quote values too.
   */
  @Transactional(propagation = Propagation.MANDATORY)
  public void redactQuarantine(ReplicatedTable table) {
    index.lock(table.id());
    for (long id :
        jdbc.sql("SELECT id FROM quarantined_change WHERE table_id = ? AND message IS NOT NULL")
            .param(table.id())
            .query((row, number) -> row.getLong(1))
            .list()) {
      byte[] message =
          jdbc.sql("SELECT message FROM quarantined_change WHERE id = ?")
              .param(id)
              .query((row, number) -> row.getBytes(1))
              .single();
      jdbc.sql("UPDATE quarantined_change SET message = ? WHERE id = ?")
          .params(MessageRedaction.of(message, table.settings()), id)
          .update();
    }
    boolean hashedKey = table.settings().primaryKey().stream().anyMatch(table.settings()::hashes);
    jdbc.sql(
"""
UPDATE quarantined_change SET key_text = CASE WHEN NOT :key THEN key_text END,
  origin = CASE WHEN NOT (:key AND origin LIKE 'the source%') THEN origin END,
  reason = CASE WHEN EXISTS (SELECT FROM unnest(CAST(:names AS text[])) name
      WHERE strpos(lower(reason), lower('''' || name || '''')) > 0)
    THEN 'The reason is not kept, since it may quote a column that is now hashed.' ELSE reason END
WHERE table_id = :id
""")
        .param("key", hashedKey)
        .param("names", table.settings().hashedColumns().toArray(String[]::new))
        .param("id", table.id())
        .update();
  }
}
