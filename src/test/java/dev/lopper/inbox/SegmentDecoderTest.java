package dev.lopper.inbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import dev.lopper.change.Change;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import dev.lopper.support.NewerFormatException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

class SegmentDecoderTest {
  private static final String DAMAGED = "A stored segment is damaged, and cannot be read.";
  private static final Columns COLUMNS =
      Columns.of(List.of(Column.of("a", Type.STRING), Column.of("b", Type.STRING)));
  private static final byte[] SOUND =
      Segment.encode(List.of(Change.insert(Row.of(COLUMNS, new Value.Scalar("1"), Value.NULL))));

  private static final String NO_TIME_OR_HISTORY_OP = "0000";

  /** An insert with no image before, whose image after has the first shape. */
  private static final String INSERT = "%02x0001".formatted(Op.INSERT.code());

  @Property(seed = "1", tries = 300)
  void whateverIsWrittenIsReadBack(@ForAll("changes") List<Change> changes) {
    assertThat(Segment.decode(Segment.encode(changes))).isEqualTo(changes);
  }

  @Property(seed = "2")
  void anyBytesEndInChangesOrAClearError(@ForAll byte[] body) {
    assertChangesOrClearError(body);
  }

  @Property(seed = "3", tries = 3000)
  void aSegmentWithAnyByteChangedEndsInChangesOrAClearError(
      @ForAll @IntRange(max = 10_000) int position, @ForAll byte value) {
    byte[] body = SOUND.clone();
    body[position % body.length] = value;
    assertChangesOrClearError(body);
  }

  @Property(seed = "4", tries = 3000)
  void anyCompressedBytesEndInChangesOrAClearError(@ForAll("mostlyTags") byte[] changes) {
    assertChangesOrClearError(withFrame(Zstd.compress(changes)));
  }

  @Example
  void aSegmentThatIsCutShortIsNeverTakenForAShorterOne() {
    for (int length = 0; length < SOUND.length; length++) {
      assertDamaged(Arrays.copyOf(SOUND, length));
    }
  }

  @Example
  void falseLengthsAndEndlessNestingExhaustNeitherHeapNorStack() {
    assertThat(Segment.decode(withChanges(INSERT + "040101" + "01" + NO_TIME_OR_HISTORY_OP)))
        .hasSize(1);
    assertDamaged(withChanges(INSERT + "04ffffffff07"));
    assertDamaged(withChanges(INSERT + "03ffffffff07"));
    assertDamaged(withChanges(INSERT + "0401".repeat(100_000)));
    assertDamaged(withFrame(HexFormat.of().parseHex("28b52ffda0" + "ffffff7f" + "010000")));
  }

  @Example
  void aFailureOfTheReaderIsNotBlamedOnTheSegment() {
    RuntimeException own = new IllegalArgumentException();
    assertThatThrownBy(
            () ->
                new SegmentDecoder(SOUND)
                    .forEach(
                        change -> {
                          throw own;
                        }))
        .isSameAs(own);
  }

  @Provide
  Arbitrary<List<Change>> changes() {
    Arbitrary<Value> leaf =
        Arbitraries.oneOf(
            Arbitraries.of(Value.NULL, Value.UNSENT, Value.WITHHELD),
            Arbitraries.strings().ofMaxLength(150).map(Value.Scalar::new));
    Arbitrary<Value> value =
        Arbitraries.recursive(
            () -> leaf, inner -> inner.list().ofMaxSize(3).map(Value.Items::new), 0, 3);
    Arbitrary<Row> row = Combinators.combine(value, value).as((a, b) -> Row.of(COLUMNS, a, b));
    return Arbitraries.oneOf(
            Arbitraries.just(Change.TRUNCATE),
            row.map(Change::delete),
            Combinators.combine(
                    Arbitraries.of(Op.INSERT, Op.UPDATE, Op.UPSERT, Op.MOVE_IN), row, row)
                .as(Change::new))
        .list()
        .ofMaxSize(8);
  }

  @Provide
  Arbitrary<byte[]> mostlyTags() {
    return Arbitraries.oneOf(Arbitraries.bytes().between((byte) -1, (byte) 5), Arbitraries.bytes())
        .array(byte[].class)
        .ofMaxSize(20);
  }

  private static byte[] withChanges(String hex) {
    return withFrame(Zstd.compress(HexFormat.of().parseHex(hex)));
  }

  private static byte[] withFrame(byte[] frame) {
    int header = HexFormat.of().formatHex(SOUND).indexOf("28b52ffd") / 2;
    return ByteBuffer.allocate(header + frame.length).put(SOUND, 0, header).put(frame).array();
  }

  private static void assertDamaged(byte[] body) {
    assertThatThrownBy(() -> Segment.decode(body)).hasMessage(DAMAGED);
  }

  private static void assertChangesOrClearError(byte[] body) {
    try {
      assertThat(Segment.decode(body)).doesNotContainNull();
    } catch (NewerFormatException newer) {
      assertThat(newer).hasMessageContaining("newer Lopper");
    } catch (IllegalStateException damaged) {
      assertThat(damaged).hasMessage(DAMAGED);
    }
  }
}
