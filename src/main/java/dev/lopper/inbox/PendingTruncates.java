package dev.lopper.inbox;

import dev.lopper.support.RefusedException;
import dev.lopper.table.HoldCause;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.TableSettings.OnTruncate;
import java.util.EnumSet;
import java.util.Set;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/** What is to become of each pending TRUNCATE: a user's answer, or else the table's setting. */
@Service
public class PendingTruncates {
  /** The words of a {@link HoldCause#TRUNCATE} hold. */
  public static final String QUESTION =
      "The source table was truncated. Apply this TRUNCATE to empty the target too, or ignore it to"
          + " keep the target's rows. The setting onTruncate answers for every TRUNCATE.";

  private static final String EXPECTED = "EXPECTED";
  private static final String ASKED = "ASKED";

  private final JdbcClient jdbc;

  PendingTruncates(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  /** Empty if none is pending. {@code HOLD} stands for one that awaits an answer. */
  public Set<OnTruncate> of(ReplicatedTable table) {
    Set<OnTruncate> found = EnumSet.noneOf(OnTruncate.class);
    jdbc
        .sql("SELECT number, coalesce(truncate_answer, ?) FROM segment WHERE table_id = ?")
        .params(table.settings().answerToTruncate().name(), table.id())
        .query((row, index) -> new Answered(row.getLong(1), OnTruncate.valueOf(row.getString(2))))
        .list()
        .stream()
        .filter(each -> !found.contains(each.answer()) && truncates(table.id(), each.segment()))
        .forEach(each -> found.add(each.answer()));
    if (table.settings().answerToTruncate() == OnTruncate.HOLD
        && partial(table.id()).equals(ASKED)) {
      found.add(OnTruncate.HOLD);
    }
    return found;
  }

  /** For work that a user asks for, and that would delete the rows in question. */
  public void refuseWhileUnanswered(ReplicatedTable table) {
    if (of(table).contains(OnTruncate.HOLD)) {
      throw RefusedException.conflict(
          "The source table was truncated. First apply that TRUNCATE or ignore it, on the table's page or with POST /truncate/apply or /truncate/ignore.");
    }
  }

  private record Answered(long segment, OnTruncate answer) {}

  private boolean truncates(long tableId, long segment) {
    return jdbc.sql("SELECT body FROM segment WHERE table_id = ? AND number = ?")
        .params(tableId, segment)
        .query((row, index) -> new SegmentDecoder(row.getBytes(1)).contents().truncates())
        .optional()
        .orElse(false);
  }

  /** For the batch that ends at this segment; {@link Inbox#endOfBatch} never mixes two answers. */
  public OnTruncate inBatch(ReplicatedTable table, long lastSegment) {
    return jdbc.sql("SELECT truncate_answer FROM segment WHERE table_id = ? AND number = ?")
        .params(table.id(), lastSegment)
        .query(OnTruncate.class)
        .optional()
        .orElse(table.settings().answerToTruncate());
  }

  /** Answers for those that are pending now, and for no later one. */
  public void answer(long tableId, OnTruncate answer) {
    jdbc.sql(
            "UPDATE segment SET truncate_answer = ? WHERE table_id = ? AND truncate_answer IS NULL")
        .params(answer.name(), tableId)
        .update();
    setPartial(tableId, answer.name(), "partial_truncate IN ('EXPECTED', 'ASKED')");
  }

  /**
   * Says that the source may have lost some rows at once, as with a partition. Only an answer from
   * now on counts for those.
   */
  public void expectPartial(long tableId) {
    setPartial(tableId, EXPECTED, "partial_truncate IS DISTINCT FROM 'ASKED'");
  }

  /** What is to become of those rows. If that is {@code HOLD}, the user has now been asked. */
  public OnTruncate askAboutPartial(ReplicatedTable table) {
    OnTruncate setting = table.settings().answerToTruncate();
    String state = partial(table.id());
    if (!state.equals(EXPECTED) && !state.equals(ASKED)) {
      return OnTruncate.valueOf(state);
    }
    if (setting == OnTruncate.HOLD) {
      setPartial(table.id(), ASKED, "coalesce(partial_truncate, 'EXPECTED') = 'EXPECTED'");
    }
    return setting;
  }

  public void withdrawPartialQuestion(long tableId) {
    setPartial(tableId, EXPECTED, "partial_truncate = 'ASKED'");
  }

  private String partial(long tableId) {
    return jdbc.sql("SELECT partial_truncate FROM inbox WHERE table_id = ?")
        .param(tableId)
        .query(String.class)
        .optional()
        .orElse(EXPECTED);
  }

  private void setPartial(long tableId, String state, String condition) {
    jdbc.sql("UPDATE inbox SET partial_truncate = ? WHERE table_id = ? AND " + condition)
        .params(state, tableId)
        .update();
  }
}
