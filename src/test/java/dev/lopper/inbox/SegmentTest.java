package dev.lopper.inbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lopper.change.Change;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SegmentTest {
  private static final Column ID = Column.of("id", Type.STRING);
  private static final Column TAGS = Column.of("tags", Type.STRING).withMode(Column.Mode.REPEATED);
  private static final Columns NARROW = Columns.of(List.of(ID));
  private static final Columns WIDE = Columns.of(List.of(ID, TAGS, Column.of("never", Type.BOOL)));

  @Test
  void everyKindOfChangeAndValueComesBackWithItsOwnColumns() {
    Row narrow = Row.of(NARROW, new Value.Scalar("\0😀" + "x".repeat(20_000)));
    List<Change> changes =
        new ArrayList<>(List.of(Change.TRUNCATE, Change.delete(narrow), Change.insert(narrow)));
    for (Value tags :
        List.of(
            Value.NULL,
            Value.UNSENT,
            Value.WITHHELD,
            new Value.Items(List.of(new Value.Scalar(""))))) {
      changes.add(
          new Change(Op.MOVE_IN, narrow, Row.of(WIDE, new Value.Scalar("1"), tags, Value.UNSENT)));
    }
    for (String time : List.of("2026-03-01T10:00:00.123456Z", "1969-01-01T00:00:00.000001Z")) {
      changes.add(Change.insert(narrow).at(Instant.parse(time)));
    }
    assertThat(Segment.decode(Segment.encode(changes))).isEqualTo(changes);
    assertThat(Segment.of(changes).get(0).contents())
        .isEqualTo(new Segment.Contents(List.of(ID, TAGS), true));
    assertThat(Segment.decode(Segment.encode(List.of()))).isEmpty();
  }

  @Test
  void manyChangesAreCutIntoSegmentsInOrder() {
    List<Change> changes =
        IntStream.range(0, 7_000)
            .mapToObj(n -> Change.upsert(Row.of(NARROW, new Value.Scalar("k" + n))))
            .toList();
    List<Segment> segments = Segment.of(changes);
    List<Change> read = new ArrayList<>();
    segments.forEach(segment -> segment.forEach(read::add));
    assertThat(segments).extracting(Segment::changes).containsExactly(2_000, 2_000, 2_000, 1_000);
    assertThat(read).isEqualTo(changes);
  }

  @Test
  void aFormatFromALaterReleaseIsRefusedAndNotMisread() {
    byte[] body = Segment.encode(List.of(Change.TRUNCATE));
    body[0] = 3;
    assertThatThrownBy(() -> Segment.decode(body)).hasMessageContaining("newer Lopper");
  }
}
