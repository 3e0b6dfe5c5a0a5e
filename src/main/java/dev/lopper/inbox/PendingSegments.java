package dev.lopper.inbox;

import dev.lopper.change.Change;
import java.sql.Timestamp;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/**
 * An inbox's segments one by one, for the operation that has its table. No flush may be running.
 */
@Service
public class PendingSegments {
  private static final Duration AWAITED_FOR = Duration.ofSeconds(30);

  /** Where a change is in an inbox. */
  public record Position(long segment, int index) {}

  /** A change, and where it is. */
  public record Pending(Position position, Change change) {}

  private final JdbcClient jdbc;
  private final Clock clock;

  PendingSegments(JdbcClient jdbc, Clock clock) {
    this.jdbc = jdbc;
    this.clock = clock;
  }

  /** The numbers after one and up to another, in order. */
  public List<Long> numbers(long tableId, long after, long through) {
    return jdbc.sql(
            "SELECT number FROM segment WHERE table_id = ? AND number > ? AND number <= ?"
                + " ORDER BY number")
        .params(tableId, after, through)
        .query((row, index) -> row.getLong(1))
        .list();
  }

  /** The changes of those segments, in order, with one segment in memory at a time. */
  public Stream<Pending> changes(long tableId, long after, long through) {
    return numbers(tableId, after, through).stream()
        .flatMap(
            number -> {
              List<Change> changes = read(tableId, number);
              return IntStream.range(0, changes.size())
                  .mapToObj(i -> new Pending(new Position(number, i), changes.get(i)));
            });
  }

  public List<Change> read(long tableId, long number) {
    return jdbc.sql("SELECT body FROM segment WHERE table_id = ? AND number = ?")
        .params(tableId, number)
        .query((row, index) -> Segment.decode(row.getBytes(1)))
        .single();
  }

  /** Puts other changes in a segment's place. With none, the segment is removed. */
  @Transactional(propagation = Propagation.MANDATORY)
  public void replace(long tableId, long number, List<Change> changes) {
    SegmentEncoder encoder = new SegmentEncoder();
    changes.forEach(encoder::add);
    Segment next = encoder.toSegment();
    jdbc.sql(
            """
            UPDATE inbox i SET pending_changes = pending_changes - s.changes + ?,
                pending_bytes = pending_bytes - s.raw_bytes + ?
            FROM segment s WHERE i.table_id = ? AND s.table_id = i.table_id AND s.number = ?
            """)
        .params(changes.size(), changes.isEmpty() ? 0 : next.rawBytes(), tableId, number)
        .update();
    if (changes.isEmpty()) {
      jdbc.sql("DELETE FROM segment WHERE table_id = ? AND number = ?")
          .params(tableId, number)
          .update();
    } else {
      jdbc.sql(
              "UPDATE segment SET changes = ?, raw_bytes = ?, heap_bytes = ?, body = ?"
                  + " WHERE table_id = ? AND number = ?")
          .params(next.changes(), next.rawBytes(), next.heapBytes(), next.body(), tableId, number)
          .update();
    }
  }

  /** Says that the operation cannot end, and no flush make room, until more changes have come. */
  public void awaitMore(long tableId) {
    jdbc.sql("UPDATE inbox SET awaited_until = ? WHERE table_id = ?")
        .params(Timestamp.from(clock.instant().plus(AWAITED_FOR)), tableId)
        .update();
  }

  public void stopAwaiting(long tableId) {
    jdbc.sql("UPDATE inbox SET awaited_until = NULL WHERE table_id = ?").param(tableId).update();
  }

  /** Whether an operation has asked for more a moment ago. */
  public boolean moreAwaited(long tableId) {
    return jdbc.sql("SELECT EXISTS (SELECT FROM inbox WHERE table_id = ? AND awaited_until > ?)")
        .params(tableId, Timestamp.from(clock.instant()))
        .query(Boolean.class)
        .single();
  }
}
