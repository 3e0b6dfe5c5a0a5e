package dev.lopper.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.table.HoldCause;
import dev.lopper.table.Holds;
import dev.lopper.table.Tables;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.TestTable;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

class HoldsIT extends LopperIT {
  private static final String TRUNCATE = "{'op': 'truncate'}";

  @Autowired private Tables tables;
  @Autowired private Holds holds;
  @Autowired private HoldReview review;
  private TestTable table;

  @BeforeEach
  void fill() {
    table = new TestTable(api, bigQuery).with("'newColumns': 'REFUSE'").save();
    table.merge(insert(1));
  }

  @Test
  void aSaveEndsOnlyTheHoldWhoseCauseItRemoves() {
    table.push(TRUNCATE, insert(2)).ask("flush").held();
    holds.place(tables.get(table.name).id(), HoldCause.ROW_COUNT_MISMATCH, "1 of 2 rows.");

    table.with("'flushInterval': 'PT2H'").save();
    assertThat(causes()).containsExactly("TRUNCATE", "ROW_COUNT_MISMATCH");

    table.with("'onTruncate': 'APPLY'").save();
    assertThat(causes()).containsExactly("ROW_COUNT_MISMATCH");
    assertThat(table.rows("id")).containsExactly("1");

    table.ask("resume").drained();
    assertThat(table.rows("id")).containsExactly("2");
    assertThat(api.get("/api/v1/audit?subjectName=" + table.name).expect(200).text())
        .contains("resume", "ROW_COUNT_MISMATCH");
  }

  @Test
  void aHoldEndsByItselfOnceTheTargetIsPutRight() {
    table.ask("pause").push(insert(2));
    bigQuery.execute("ALTER TABLE " + table.target() + " DROP COLUMN note");
    table.ask("resume").held();
    review.reviewAll();
    assertThat(causes()).containsExactly("UNKNOWN_COLUMNS");

    bigQuery.execute("ALTER TABLE " + table.target() + " ADD COLUMN note STRING");
    review.reviewAll();

    table.drained();
    assertThat(table.rows("id")).containsExactly("1", "2");
  }

  @Test
  void aTargetThatIsBackWithoutItsRowsStaysHeld() {
    String copy = table.target() + "_copy";
    bigQuery.execute("CREATE TABLE " + copy + " AS SELECT * FROM " + table.target());
    bigQuery.execute("DROP TABLE " + table.target());
    table.push(insert(2)).ask("flush").held();

    bigQuery.execute(
        "CREATE TABLE %s (id INT64, created_at TIMESTAMP, status STRING, note STRING) PARTITION BY DATE(created_at)"
            .formatted(table.target()));
    review.reviewAll();
    assertThat(causes()).containsExactly("TARGET_MISSING");

    bigQuery.execute(
        "INSERT INTO " + table.target() + " (id, created_at, status, note) SELECT * FROM " + copy);
    review.reviewAll();
    table.drained();
    assertThat(table.rows("id")).containsExactly("1", "2");
  }

  @Test
  void aLimitThatIsStillTooLowKeepsItsHoldThroughout() {
    table.with("'maximumBytesBilled': 1000").save();
    table.push(insert(2)).ask("flush").held();
    String since = table.status().at("/holds/0/since").asString();

    table.with("'maximumBytesBilled': 2000").save();

    assertThat(
            table
                .awaitStatus(status -> status.get("lastError").asString("").contains("2000"))
                .at("/holds/0/since")
                .asString())
        .isEqualTo(since);
  }

  @Test
  void anAnswerCoversNoLaterTruncate() {
    api.post(table.route() + "/truncate/apply").expect(409);
    table.ask("pause").push(TRUNCATE, insert(2)).ask("truncate/apply");
    api.post(table.route() + "/truncate/ignore").expect(409);
    table.push(TRUNCATE, insert(3));

    table.ask("resume").held();
    assertThat(table.rows("id")).containsExactly("2");

    table.ask("truncate/ignore").drained();
    assertThat(table.rows("id")).containsExactly("2", "3");
    assertThat(table.status().get("suspensions").findValuesAsString("cause"))
        .containsExactly("TRUNCATE_IGNORED");
  }

  private List<String> causes() {
    return table.status().get("holds").findValuesAsString("cause");
  }

  private static String insert(int id) {
    return "{'op': 'insert', 'after': {'id': %d, 'created_at': '2026-01-05T00:00:00Z', 'note': 'n'}}"
        .formatted(id);
  }
}
