package dev.lopper.change;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RowConverterTest {
  private static final Columns TARGET =
      Columns.of(List.of(Column.of("id", Type.INT64), Column.of("amount", Type.INT64)));
  private static final Value ONE = new Value.Scalar("1");
  private static final Value TWO = new Value.Scalar("2");
  private static final Value WORD = new Value.Scalar("many");

  private final RowConverter converter =
      new RowConverter(TARGET, List.of("id"), column -> column.named("excluded"));

  private static Columns text(String... names) {
    return Columns.of(Stream.of(names).map(name -> Column.of(name, Type.STRING)).toList());
  }

  @Test
  void rowsOfAlternatingShapesEachGetTheTargetsColumns() {
    Row reversed = Row.of(text("AMOUNT", "id"), TWO, ONE);
    Row alike = Row.of(TARGET, TWO, ONE);

    assertThat(
            Stream.of(reversed, alike, Row.of(text("id"), ONE), reversed).map(converter::wholeRow))
        .containsExactly(
            Row.of(TARGET, ONE, TWO),
            alike,
            Row.of(TARGET, ONE, Value.UNSENT),
            Row.of(TARGET, ONE, TWO));
  }

  @Test
  void aValueForAnUnknownColumnIsRefusedUnlessTheColumnIsIgnored() {
    assertThat(converter.wholeRow(Row.of(text("id", "excluded", "other"), ONE, WORD, Value.NULL)))
        .isEqualTo(Row.of(TARGET, ONE, Value.UNSENT));
    assertThatThrownBy(() -> converter.wholeRow(Row.of(text("id", "other"), ONE, WORD)))
        .hasMessageContaining("Column 'other': The table has no such column.");
  }

  @Test
  void aBadValueInTheImageBeforeBecomesUnsentUnlessItIsInTheKey() {
    Columns sent = text("id", "amount");

    Change converted = converter.change(Change.delete(Row.of(sent, ONE, WORD)));

    assertThat(Objects.requireNonNull(converted.before()))
        .isEqualTo(Row.of(TARGET, ONE, Value.UNSENT));
    assertThatThrownBy(() -> converter.change(Change.delete(Row.of(sent, WORD, ONE))))
        .hasMessageContaining("Column 'id'");
  }

  @Test
  void aCopiedRowWithoutItsKeyIsRefused() {
    assertThatThrownBy(() -> converter.wholeRow(Row.of(TARGET, Value.NULL, ONE)))
        .hasMessageContaining("part of the key");
  }
}
