package dev.lopper.inbox;

import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/**
 * Keeps a table's later changes from being merged until its target has followed a migration. The
 * earlier ones are merged first, under the columns and the key that they were written with.
 */
@Service
public class MergeBarriers {

  private final JdbcClient jdbc;

  MergeBarriers(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  /**
   * Lets segments be merged up to a number, or with null all of them, and has that done at once.
   */
  public void place(long tableId, @Nullable Long lastSegment) {
    jdbc.sql("UPDATE inbox SET merge_through = ?, hurry_through = last_number WHERE table_id = ?")
        .param(lastSegment)
        .param(tableId)
        .update();
  }

  public boolean has(long tableId) {
    return jdbc.sql("SELECT EXISTS (SELECT FROM inbox WHERE table_id = ? AND merge_through >= 0)")
        .param(tableId)
        .query(Boolean.class)
        .single();
  }

  /** The number of the newest segment. No other is added until the transaction ends. */
  @Transactional(propagation = Propagation.MANDATORY)
  public long lockLastSegment(long tableId) {
    return jdbc.sql("SELECT last_number FROM inbox WHERE table_id = ? FOR NO KEY UPDATE")
        .param(tableId)
        .query(Long.class)
        .optional()
        .orElseThrow(TableDeletedException::new);
  }
}
