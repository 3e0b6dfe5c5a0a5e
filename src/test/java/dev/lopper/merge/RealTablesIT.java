package dev.lopper.merge;

import static dev.lopper.testing.TestTable.kinds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/**
 * Keys and columns of every kind, primary-key updates, soft deletes, and columns that come and go.
 */
@Slow
class RealTablesIT extends MergeTesting {
  private static final String DAY = "2025-01-05";
  private static final String LATER = "2025-08-20";
  private static final String TOAST = "__debezium_unavailable_value";
  private static final String SOFT_ROW = ROW + ", note, _lopper_deleted_at IS NOT NULL";

  private static String noted(int id, String note) {
    return "{'op': 'insert', 'after': {'id': %d, 'created_at': '%s', 'status': 'new', 'note': '%s'}}"
        .formatted(id, DAY, note);
  }

  private static String rekey(int from, int to) {
    return "{'op': 'update', 'before': {'id': %d}, 'after': {'id': %d, 'status': 'rekeyed'}}"
        .formatted(from, to);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          STRING      | 'ä b'                       | 'ä b'                    | 'Ä b'
          BYTES       | 'AP8='                      | 'AP8'                    | 'AP4='
          INT64       | 9223372036854775807         | '9223372036854775807'    | 9223372036854775806
          NUMERIC     | 1.50                        | '1.5'                    | 1.500000001
          BIGNUMERIC  | 1e-38                       | '0.1e-37'                | 2e-38
          FLOAT64     | 0.1                         | '1e-1'                   | 0.30000000000000004
          BOOL        | true                        | 'TRUE'                   | false
          DATE        | '2026-01-02'                | '2026-1-2'               | '2026-01-03'
          TIME        | '09:00:00.5'                | '9:00:00.500'            | '09:00:00.500001'
          DATETIME    | '2026-01-02T03:04:05'       | '2026-01-02 03:04:05'    | '2026-01-02 03:04:05.000001'
          TIMESTAMP   | '2026-01-02T03:04:05+02:00' | '2026-01-02 01:04:05 UTC' | '2026-01-02T03:04:05Z'
          INTERVAL    | '1-2 3 4:5:6'               | 'P1Y2M3DT4H5M6S'         | '1-2 3 4:5:7'
          RANGE<DATE> | '[2026-01-01, UNBOUNDED)'   | '[2026-1-1,)'            | '[2026-01-01, 2026-02-01)'
          """)
  void aCompositeKeyOfAnyComparableTypeMatchesHoweverItIsSpelled(
      String type, String key, String respelled, String other) {
    TestTable table =
        table()
            .columns("id INT64", "k " + type, "created_at DATE", "status STRING")
            .with("'primaryKey': ['id', 'k']")
            .save();
    String change = "{'op': '%s', 'after': {'id': 1, 'k': %s, 'created_at': '%s', 'status': '%s'}}";
    table.merge(
        change.formatted("insert", key, DAY, "new"),
        change.formatted("insert", other, DAY, "other"));
    table.merge(
        change.formatted("update", key, DAY, "first"),
        change.formatted("update", respelled, LATER, "last"));
    assertThat(table.rows("status, created_at")).containsExactly("last|" + LATER, "other|" + DAY);
    table.merge(
        "{'op': 'update', 'before': {'id': 1, 'k': %s}, 'after': {'id': 2, 'k': %s}}"
            .formatted(respelled, key));
    assertThat(table.rows("id, status")).containsExactly("1|other", "2|last");
  }

  @Test
  void everyTypeArrivesExactlyAndSurvivesAChangeOfKey() {
    TestTable table =
        table()
            .with(
                """
                'columns': [{'name': 'id', 'type': 'INT64'}, {'name': 'created_at', 'type': 'TIMESTAMP'},
                  {'name': 'n', 'type': 'NUMERIC'}, {'name': 'big', 'type': 'BIGNUMERIC'},
                  {'name': 'f', 'type': 'FLOAT64'}, {'name': 'b', 'type': 'BYTES'},
                  {'name': 'j', 'type': 'JSON'}, {'name': 'raw', 'type': 'JSON', 'encoding': 'JSON_TEXT'},
                  {'name': 'g', 'type': 'GEOGRAPHY'}, {'name': 'tags', 'type': 'ARRAY<STRING>'},
                  {'name': 'lines', 'type': 'STRUCT', 'mode': 'REPEATED', 'fields': [
                    {'name': 'qty', 'type': 'INT64'}, {'name': 'seen', 'type': 'TIMESTAMP'}]},
                  {'name': 'address', 'type': 'STRUCT', 'fields': [{'name': 'city', 'type': 'STRING'}]}]
                """)
            .save();
    table.merge(
        """
        {'op': 'insert', 'after': {'id': 1, 'created_at': '0001-01-01T00:00:00.000001Z',
         'n': 99999999999999999999999999999.999999999, 'big': 12345678901234567890123456789012.000000000123456,
         'f': 'NaN', 'b': 'AP8=', 'j': {'a': [9007199254740993, null]}, 'raw': 'null', 'g': 'POINT(1 2)',
         'tags': ['x', 'y'], 'lines': [{'qty': 9007199254740993, 'seen': '2026-01-02T03:04:05.123456Z'}],
         'address': {'city': 'Zürich'}}}
        """);
    String all =
        "created_at, n, big, f, b, TO_JSON_STRING(j), raw IS NULL, TO_JSON_STRING(raw), g, TO_JSON_STRING(tags),"
            + " lines[OFFSET(0)].qty, lines[OFFSET(0)].seen, address.city";
    String expected =
        "0001-01-01T00:00:00.000001Z|99999999999999999999999999999.999999999"
            + "|12345678901234567890123456789012.000000000123456|NaN|AP8=|{\"a\":[9007199254740993,null]}"
            + "|false|null|POINT(1 2)|[\"x\",\"y\"]|9007199254740993|2026-01-02T03:04:05.123456Z|Zürich";
    assertThat(table.rows(all)).containsExactly(expected);

    table.merge("{'op': 'update', 'before': {'id': 1}, 'after': {'id': 2}}");
    assertThat(table.rows("id, " + all)).containsExactly("2|" + expected);

    table.merge("{'op': 'update', 'after': {'id': 2, 'tags': null, 'address': null, 'raw': null}}");
    assertThat(table.rows("ARRAY_LENGTH(tags), address IS NULL, raw IS NULL, ARRAY_LENGTH(lines)"))
        .containsExactly("0|true|true|1");
    assertThat(table.alerts()).isEmpty();
  }

  @Test
  void numbersThatJsonCannotHoldAreStoredAsStringsDigitForDigit() {
    TestTable table =
        table()
            .with(
                """
                'columns': [{'name': 'id', 'type': 'INT64'}, {'name': 'created_at', 'type': 'DATE'},
                  {'name': 'j', 'type': 'JSON'}, {'name': 'exact', 'type': 'STRING'},
                  {'name': 'many', 'type': 'ARRAY<JSON>'}, {'name': 's', 'type': 'STRUCT<j JSON>'}]""")
            .save();
    String wide = "{'big':1e400,'n':7,'r':0.12345678901234567891,'ref':98765432109876543210123}";
    table.merge(
        "{'op': 'insert', 'after': {'id': 1, 'j': %1$s, 'exact': %1$s, 'many': [%1$s], 's': {'j': %1$s}}}"
            .formatted(wide));

    String stored =
        "{'big':'1e400','n':7,'r':'0.12345678901234567891','ref':'98765432109876543210123'}";
    assertThat(table.rows("j, s.j, exact"))
        .containsExactly(String.join("|", stored, stored, wide).replace('\'', '"'));
    assertThat(table.rows("TO_JSON_STRING(many)"))
        .containsExactly("[" + stored.replace('\'', '"') + "]");
    assertThat(table.alerts()).isEmpty();
  }

  @Test
  void reservedAndOddNamesStayNames() {
    TestTable table =
        table()
            .with(
                """
                'primaryKey': ['window'], 'mergePredicate': {'enabled': true, 'column': 'from'},
                'columns': [{'name': 'window', 'type': 'INT64'}, {'name': 'from', 'type': 'DATE'},
                  {'name': 'orders', 'type': 'STRING'}, {'name': 't', 'type': 'STRING'},
                  {'name': 'S', 'type': 'STRING'}, {'name': 'unit price', 'type': 'INT64'},
                  {'name': 'unit_price', 'type': 'INT64'}, {'name': 'größe-%', 'type': 'INT64'}]
                """)
            .save();
    table.merge(
        "{'op': 'upsert', 'after': {'window': 1, 'from': '2026-01-01', 'orders': 'o', 't': 't', 's': '`); DROP', 'unit price': 1, 'unit_price': 2, 'größe-%': 3}}");
    table.merge(
        "{'op': 'update', 'before': {'window': 1}, 'after': {'WINDOW': 2, 'unit price': 5}}");
    assertThat(table.rows("*")).containsExactly("2|2026-01-01|o|t|`); DROP|5|2|3");
  }

  @Test
  void aTableThatIsAllKeyCanBeMerged() {
    TestTable table =
        table()
            .columns("id INT64", "created_at DATE")
            .with("'primaryKey': ['id', 'created_at']")
            .save();
    String change = "{'op': 'upsert', 'after': {'id': 1, 'created_at': '" + DAY + "'}}";
    table.merge(change);
    table.merge(change);
    assertThat(table.rows("*")).containsExactly("1|" + DAY);
  }

  @Test
  void aColumnIsAValueNullOrNotSentAndAToastPlaceholderIsNotSent() {
    TestTable table = table().save();
    table.merge(noted(1, "long"), noted(2, "long"), noted(3, "long"));
    table.merge(
        update(1, "paid"),
        "{'op': 'update', 'after': {'id': 2, 'note': null}}",
        "{'op': 'u', 'after': {'id': 3, 'status': 'paid', 'note': '" + TOAST + "'}}",
        noted(4, "fresh"),
        "{'op': 'u', 'after': {'id': 4, 'status': 'paid', 'note': '" + TOAST + "'}}");
    assertThat(table.rows("id, status, note"))
        .containsExactly("1|paid|long", "2|new|null", "3|paid|long", "4|paid|fresh");
  }

  @Test
  void aChangeOfKeyTakesItsUnsentColumnsFromTheBatchOrTheOldRow() {
    TestTable table = table().save();
    table.merge(noted(14, "stored"), noted(15, "stored"));
    table.merge(
        rekey(14, 914),
        "{'op': 'update', 'after': {'id': 15, 'note': 'batch'}}",
        rekey(15, 16),
        rekey(16, 915));
    assertThat(table.rows(ROW + ", note"))
        .containsExactly("914|" + DAY + "|rekeyed|stored", "915|" + DAY + "|rekeyed|batch");
  }

  @Test
  void theOldRowsValuesArePersistedBeforeTheMergeThatDeletesIt() {
    TestTable table = table().withoutIndex().save();
    table.merge(noted(14, "stored"));
    try (ArmedFault fault =
        inject(table, Fault.of(FaultKind.JOB_ACCESS_DENIED).job("MERGE").after(1))) {
      table.push(rekey(14, 914)).ask("flush").held();
      assertThat(fault.fired()).isEqualTo(1);
    }
    assertThat(table.rows("id")).isEmpty();
    table.ask("resume").drained();
    assertThat(table.rows(ROW + ", note")).containsExactly("914|" + DAY + "|rekeyed|stored");
  }

  @Test
  void aSoftDeleteKeepsTheRowsValuesAndNeverTakesItsBeforeImages() {
    TestTable table = table().with("'deletes': 'SOFT'");
    JsonNode saved = table.put().expect(201).json();
    assertThat(saved.get("trustInserts").asBoolean()).isFalse();

    table.merge(noted(17, "kept"));
    table.merge(delete(17, "1970-01-01"), noted(18, "brief"), delete(18), delete(19));
    assertThat(table.rows(SOFT_ROW))
        .containsExactly("17|" + DAY + "|new|kept|true", "18|" + DAY + "|new|brief|true");

    table.merge(insert(17, LATER, "again"), update(18, "revived"));
    assertThat(table.rows(SOFT_ROW))
        .containsExactly("17|" + LATER + "|again|null|false", "18|null|revived|null|false");
  }

  @Test
  void afterAChangeFromSoftToHardDeletesAnInsertStillFindsItsFlaggedRow() {
    TestTable table = table().with("'deletes': 'SOFT'").save();
    table.merge(insert(1, DAY, "new"), delete(1));
    table.with("'deletes': 'HARD'").withoutIndex().save().merge(insert(1, LATER, "again"));
    assertThat(table.rows(SOFT_ROW)).containsExactly("1|" + LATER + "|again|null|false");
  }

  @Test
  void afterThatChangeARevivedRowIsNotCountedTwiceInPlaceOfANewKey() {
    TestTable table = table().with("'deletes': 'SOFT'").save();
    table.merge(insert(1, DAY, "new"), delete(1));

    table
        .with("'deletes': 'HARD'")
        .save()
        .merge(
            "{'op': 'upsert', 'after': {'id': 1, 'status': 'revived'}}",
            "{'op': 'upsert', 'after': {'id': 2, 'status': 'new', 'created_at': '" + DAY + "'}}");

    assertThat(table.rows("id, status")).containsExactly("1|revived", "2|new");
  }

  @Test
  void aRowThatIsUpdatedAndSoftlyDeletedKeepsItsValuesThoughItsBatchIsAppliedAgain() {
    TestTable table = table().with("'deletes': 'SOFT', 'keyIndex': false").save();
    table.merge(noted(1, "kept"));
    // The look-up fails, and then the MERGE that stands in for it, so a second flush repeats it
    // all.
    try (ArmedFault lookUp = inject(table, Fault.of(FaultKind.JOB_INVALID).job("SELECT").times(2));
        ArmedFault merge =
            inject(table, Fault.of(FaultKind.JOB_ACCESS_DENIED).job("MERGE").after(1))) {
      table.push(update(1, DAY, "paid"), delete(1), delete(9)).ask("flush").held();
      table.ask("resume").drained();
      assertThat(lookUp.fired()).isEqualTo(2);
      assertThat(merge.fired()).isEqualTo(1);
    }
    assertThat(table.rows(SOFT_ROW)).containsExactly("1|" + DAY + "|paid|kept|true");
  }

  @Test
  void anExcludedColumnIsNeitherCreatedNorWritten() {
    TestTable table = table().with("'excludedColumns': ['NOTE']").save();
    table.merge(noted(1, "secret"));
    assertThat(table.rows("*")).containsExactly("1|" + DAY + "T00:00:00Z|new");
  }

  @Test
  void aNewColumnIsAddedIgnoredOrRefusedAsTheTableSays() {
    String change = "{'op': 'insert', 'after': {'id': 2, 'tier': 'gold'}}";
    TestTable adding = table().with("'newColumns': 'ADD'").save();
    adding.merge(insert(1, DAY, "new"), change);
    assertThat(adding.rows("id, tier")).containsExactly("1|null", "2|gold");

    TestTable ignoring = table().with("'newColumns': 'IGNORE'").save();
    ignoring.merge(change);
    assertThat(ignoring.rows("*")).containsExactly("2|null|null|null");

    TestTable refusing = table().save();
    assertThat(
            api.post(refusing.route() + "/changes", change.replace('\'', '"')).expect(422).text())
        .contains("tier");
  }

  @Test
  void aTruncateHoldsTheTableUntilItsOwnerChoosesAndThenOnlyLaterRowsRemain() {
    TestTable table = table().save();
    table.merge(insert(18, DAY, "stored"));
    assertThat(
            table
                .push(insert(19, DAY, "new"), "{'op': 't'}", insert(20, DAY, "new"))
                .ask("flush")
                .held())
        .contains("onTruncate");
    assertThat(kinds(table.with("'onTruncate': 'APPLY'").save().drained()))
        .containsExactly("TRUNCATE", "LOAD", "MERGE");
    assertThat(table.rows("id")).containsExactly("20");
  }

  @Test
  void anIgnoredTruncateSuspendsTrustInInserts() {
    TestTable table = table().with("'onTruncate': 'IGNORE'").save();
    table.merge(insert(1, DAY, "stored"));
    table.merge("{'op': 't'}", insert(1, LATER, "again"));
    assertThat(table.alerts()).containsExactly("TRUNCATE_IGNORED");
    assertThat(table.rows(ROW)).containsExactly("1|" + LATER + "|again");
  }

  @Test
  void aSoftTruncateKeepsWhatEarlierChangesLeftUnsentAndLaterOnesStartAnew() {
    TestTable table = table().with("'deletes': 'SOFT', 'onTruncate': 'APPLY'").save();
    table.merge(insert(1, DAY, "stored"), insert(2, DAY, "stored"), insert(4, DAY, "stored"));
    table.merge(
        update(1, "paid"),
        update(2, "paid"),
        "{'op': 'update', 'before': {'id': 2}, 'after': {'id': 3}}",
        "{'op': 't'}",
        update(4, "anew"));
    assertThat(table.rows(ROW + ", _lopper_deleted_at IS NOT NULL"))
        .containsExactly(
            "1|" + DAY + "|paid|true",
            "2|" + DAY + "|paid|true",
            "3|" + DAY + "|paid|true",
            "4|null|anew|false");
  }

  @Test
  void softlyDeletedRowsThatNewSettingsAdoptSuspendTrustInInserts() {
    TestTable table = table().with("'deletes': 'SOFT'").save();
    table.merge(insert(1, DAY, "stored"), delete(1));
    api.delete(table.route()).expect(204);

    table.with("'deletes': 'HARD'").save().merge(insert(1, LATER, "again"));

    assertThat(table.rows(ROW)).containsExactly("1|" + LATER + "|again");
    assertThat(table.alerts()).containsExactly("DELETE_DISCARDED");
  }

  @Test
  void aTruncateWithSoftDeletesFlagsEveryRow() {
    TestTable table =
        table()
            .with("'deletes': 'SOFT', 'onTruncate': 'APPLY', 'requirePartitionFilter': true")
            .save();
    table.merge(insert(1, DAY, "stored"));
    table.merge(insert(2, DAY, "new"), "{'op': 't'}", insert(3, DAY, "new"));
    assertThat(table.rows("id, _lopper_deleted_at IS NOT NULL"))
        .containsExactly("1|true", "2|true", "3|false");
  }
}
