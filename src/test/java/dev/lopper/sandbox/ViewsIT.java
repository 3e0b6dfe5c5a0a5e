package dev.lopper.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lopper.bigquery.Catalog;
import dev.lopper.bigquery.DestinationClients;
import dev.lopper.schema.TableName;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.TestTable;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

class ViewsIT extends LopperIT {
  @Autowired private DestinationClients clients;

  @Test
  void aFilterPassesThroughAViewAndAChangeOfItsQueryShowsAtOnce() {
    TestTable table = new TestTable(api, bigQuery).with("'requirePartitionFilter': true").save();
    bigQuery.execute(
        "INSERT %s (id, created_at) VALUES (1, '2026-01-01'), (2, '2026-02-01')"
            .formatted(table.target()));
    Catalog catalog = clients.open("sandbox").catalog();
    TableName view = new TableName("sandbox", table.name, "recent");
    catalog.putView(view, "SELECT id, created_at FROM " + table.target());
    String select = "SELECT id FROM " + table.name + ".recent";

    assertThat(bigQuery.lines(select + " WHERE created_at = '2026-02-01'")).containsExactly("2");
    assertThat(bigQuery.totalBytesProcessed(select)).isEqualTo(16);
    assertThatThrownBy(() -> bigQuery.lines(select)).hasMessageContaining("partition elimination");
    assertThatThrownBy(() -> bigQuery.execute("DELETE " + table.name + ".recent WHERE TRUE"))
        .hasMessageContaining("it is a view");

    catalog.putView(view, "SELECT 7 AS id");
    assertThat(bigQuery.lines(select)).containsExactly("7");
    assertThatThrownBy(() -> catalog.putView(view, "SELECT nothing"))
        .hasMessageContaining("Unrecognized name");
    assertThatThrownBy(() -> catalog.putView(view.sibling("orders"), "SELECT 1 AS id"))
        .hasMessageContaining("not a view that Lopper made");
    assertThat(bigQuery.lines(select)).containsExactly("7");
  }
}
