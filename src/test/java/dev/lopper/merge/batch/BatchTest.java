package dev.lopper.merge.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.lopper.change.Change;
import dev.lopper.change.NetChange;
import dev.lopper.change.Op;
import dev.lopper.change.Row;
import dev.lopper.inbox.QuarantineCause;
import dev.lopper.inbox.QuarantineClaims.Claim;
import dev.lopper.inbox.QuarantineClaims.Entry;
import dev.lopper.inbox.QuarantineUpdate.Kept;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import dev.lopper.source.json.Readers;
import dev.lopper.table.TableSettings;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BatchTest {
  private static final List<Column> COLUMNS = List.of(Column.of("id", Type.INT64));

  private static Row row(String id) {
    return new Row(Columns.of(COLUMNS), List.of(new Value.Scalar(id)));
  }

  @Test
  void theOldKeyOfAPrimaryKeyUpdateIsQuarantinedAsADeleteAlone() {
    Change rekey = new Change(Op.UPDATE, row("1"), row("2"));
    Entry retried = new Entry(7, rekey, QuarantineCause.WAITING, Claim.RETRY);
    Batch batch =
        new Batch(
            Readers.settings(TableSettings.NewColumns.REFUSE, List.of()),
            TableDefinition.unpartitioned(new TableName("p", "d", "t"), COLUMNS),
            new QuarantineSlice(each -> each.accept(retried), List.of(), List.of()),
            List.of());
    NetChange oldKey =
        batch.collapse().changes().stream().filter(NetChange::deleted).findFirst().orElseThrow();

    Batch.Unwritable left =
        new Batch.Unwritable(oldKey, QuarantineCause.REJECTED_BY_BIGQUERY, "Rejected.");

    assertThat(batch.settle(Map.of(oldKey.key(), left), Instant.EPOCH).kept())
        .extracting(Kept::id, Kept::change, Kept::key, Kept::reason)
        .containsExactly(tuple(7L, Change.delete(row("1")), "1", "Rejected."));
  }
}
