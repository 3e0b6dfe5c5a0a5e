package dev.lopper.change;

import static dev.lopper.change.Rows.COLUMNS;
import static dev.lopper.change.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class RowTest {
  @Test
  void aColumnIsFoundInAnyLetterCaseAndAMissingOneIsNotSent() {
    assertThat(row("1 mon NULL").get("NOTE")).isEqualTo(Value.NULL);
    assertThat(row("1 mon NULL").get("colour")).isEqualTo(Value.UNSENT);
  }

  @Test
  void aRowNeedsOneValueForEachColumn() {
    assertThatIllegalArgumentException().isThrownBy(() -> row("1 mon"));
  }

  @Test
  void changingTheArrayThatARowWasBuiltFromLeavesTheRowAlone() {
    Value[] values = Row.unsent(COLUMNS);
    Row built = Row.of(COLUMNS, values);
    values[0] = Value.NULL;
    assertThat(built).isEqualTo(row("- - -"));
  }

  @Property(seed = "1")
  void projectingOntoOtherColumnsKeepsEachValueByName(@ForAll Random random) {
    Row row = row("1 NULL TOAST");
    List<Column> kept = new ArrayList<>(COLUMNS.list());
    kept.add(Column.of("colour", Type.STRING));
    Collections.shuffle(kept, random);
    Columns columns = Columns.of(kept.subList(0, random.nextInt(kept.size() + 1)));

    Row projected = row.only(columns);

    assertThat(projected.columns()).isEqualTo(columns);
    for (Column column : kept) {
      assertThat(projected.get(column.name()))
          .isEqualTo(columns.list().contains(column) ? row.get(column.name()) : Value.UNSENT);
    }
  }
}
