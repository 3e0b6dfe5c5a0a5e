package dev.lopper.change;

import static dev.lopper.change.Rows.KEY;
import static dev.lopper.change.Rows.key;
import static dev.lopper.change.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.lopper.schema.BadValueException;
import dev.lopper.schema.Column;
import dev.lopper.schema.Scalars;
import dev.lopper.schema.Type;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyTest {
  @ParameterizedTest
  @CsvSource({
    "FLOAT64, -0.0, 0, true",
    "NUMERIC, 1.50, 1.5, true",
    "INT64, 1, 2, false",
    "STRING, a, A, false",
    "TIMESTAMP, 2030-01-01 01:00:00+01, 2030-01-01T00:00:00Z, true",
    "INTERVAL, P1M, P30D, true",
    "INTERVAL, P1M, P31D, false"
  })
  void keysAreEqualExactlyWhenBigQueryWouldMatchThem(
      Type type, String one, String other, boolean equal) {
    Column column = Column.of("id", type);
    assertThat(keyOf(column, one).equals(keyOf(column, other))).isEqualTo(equal);
  }

  @Test
  void aCaseInsensitiveCollationMatchesAnyLetterCase() {
    Column column =
        new Column(
            "id",
            Type.STRING,
            Column.Mode.NULLABLE,
            List.of(),
            new Column.Traits(null, null, null, null, false, true));
    assertThat(keyOf(column, "Ann")).isEqualTo(keyOf(column, "ANN"));
  }

  @ParameterizedTest
  @CsvSource({"NULL, is NULL", "-, is missing", "TOAST, is missing"})
  void aKeyWithoutAValueIsRefused(String id, String reason) {
    Row row = row(id + " mon a");
    assertThatExceptionOfType(BadValueException.class)
        .isThrownBy(() -> Key.of(row, KEY))
        .withMessageContaining(reason);
    assertThatExceptionOfType(BadValueException.class)
        .isThrownBy(() -> Key.check(row, "id"))
        .withMessageContaining(reason);
  }

  @Test
  void nanIsAKeyOnlyAsAString() {
    assertThat(keyOf(Column.of("id", Type.STRING), "NaN")).isEqualTo(key("NaN"));
    assertThatExceptionOfType(BadValueException.class)
        .isThrownBy(() -> keyOf(Column.of("id", Type.FLOAT64), "NaN"));
  }

  @Test
  void aPrimaryKeyUpdateTouchesTheNewKeyAndTheOld() {
    assertThat(Key.touchedBy(new Change(Op.UPDATE, row("1 - -"), row("2 mon a")), KEY))
        .containsExactly(key("2"), key("1"));
    assertThat(Key.touchedBy(new Change(Op.UPDATE, row("1 sun -"), row("1 mon a")), KEY))
        .containsExactly(key("1"));
  }

  @Test
  void aKeyColumnThatTheOldImageLacksIsUnchanged() {
    Change change = new Change(Op.UPDATE, row("1 - -"), row("2 mon a"));
    assertThat(Key.formerImage(change, List.of("id", "day"))).contains(row("1 mon -"));
  }

  @Property(seed = "1")
  void compositeKeysAreEqualOnlyIfEveryPartIs(@ForAll Random random) {
    List<String> parts = List.of("a", "b", "a,", ",b", "ab", ",");
    List<String> drawn = random.ints(4, 0, parts.size()).mapToObj(parts::get).toList();
    Row one = row(drawn.get(0) + " " + drawn.get(1) + " x");
    Row other = row(drawn.get(2) + " " + drawn.get(3) + " y");
    List<String> both = List.of("id", "day");

    assertThat(Key.of(one, both).equals(Key.of(other, both)))
        .isEqualTo(drawn.subList(0, 2).equals(drawn.subList(2, 4)));
  }

  private static Key keyOf(Column column, String text) {
    return Key.of(column, Scalars.parse(column, text));
  }
}
