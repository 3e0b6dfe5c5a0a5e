package dev.lopper.merge.batch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.change.Change;
import dev.lopper.change.NetChange;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.inbox.QuarantineClaims;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import dev.lopper.source.json.Readers;
import dev.lopper.table.TableSettings;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BatchTest {
  private static final List<Column> COLUMNS = List.of(Column.of("id", Type.INT64));

  private static Row row(String id) {
    return new Row(Columns.of(COLUMNS), List.of(new Value.Scalar(id)));
  }

  @Test
  void theOldKeyOfAChangeOfKeyIsSetAsideAsADeleteAlone() {
    Change rekey = new Change(Op.UPDATE, row("1"), row("2"));
    Batch batch =
        new Batch(
            Readers.settings(TableSettings.NewColumns.REFUSE, List.of()),
            TableDefinition.unpartitioned(new TableName("p", "d", "t"), COLUMNS),
            each -> each.accept(new QuarantineClaims.Entry(7, rekey, QuarantineClaims.Claim.RETRY)),
            List.of());
    NetChange oldKey =
        batch.collapse(Map.of()).changes().stream()
            .filter(NetChange::deleted)
            .findFirst()
            .orElseThrow();

    assertThat(batch.setAside(Map.of(oldKey.key(), new Batch.Unwritable(oldKey, "Rejected."))))
        .containsExactly(
            new QuarantineClaims.SetAside(
                7L, Change.delete(row("1")), oldKey.key().toString(), "Rejected.", false));
  }
}
