package dev.lopper.source.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lopper.change.Change;
import dev.lopper.change.Key;
import dev.lopper.change.Op;
import dev.lopper.schema.Column;
import dev.lopper.schema.Type;
import dev.lopper.schema.Value;
import dev.lopper.support.FieldProblem;
import dev.lopper.table.TableSettings.NewColumns;
import dev.lopper.testing.Damage;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ChangeReaderTest {
  private static final Column AT = Column.of("at", Type.TIMESTAMP);
  private static final Column NOTE = Column.of("note", Type.STRING);

  private ChangeReader reader = Readers.of(AT, NOTE, Column.of("doc", Type.JSON));

  private static Message message(String json) {
    // Off the buffer's start, as a message in a request is.
    byte[] padded = ("xxx" + json.replace('\'', '"') + "yy").getBytes(UTF_8);
    return new Message(padded, 3, padded.length - 2);
  }

  private Change read(String json) {
    return reader.read(message(json)).orElseThrow().change();
  }

  private List<FieldProblem> problems(String json) {
    return catchThrowableOfType(UnreadableChangeException.class, () -> read(json)).problems();
  }

  @ParameterizedTest
  @CsvSource({
    "insert, INSERT", "c, INSERT", "UPDATE, UPDATE", "u, UPDATE", "Upsert, UPSERT",
    "r, UPSERT", "delete, DELETE", "D, DELETE", "truncate, TRUNCATE", "t, TRUNCATE"
  })
  void readsEachOpInAnyLetterCase(String name, Op op) {
    assertThat(read("{'before':{'id':1},'after':{'id':1},'op':'" + name + "'}").op()).isEqualTo(op);
  }

  @Test
  void tellsAValueFromNullAndFromNothing() {
    Change change = read("{'OP':'update','After':{'ID':'7','Note':null}}");

    assertThat(change.after().values())
        .containsExactly(new Value.Scalar("7"), Value.UNSENT, Value.NULL, Value.UNSENT);
  }

  @Test
  void leavesOutWhatCannotBeReadInABeforeImage() {
    Change change = read("{'op':'d','before':{'at':[{'a':[1]}],'other':1,'id':1,'note':'n'}}");

    assertThat(change.before().values())
        .containsExactly(new Value.Scalar("1"), Value.UNSENT, new Value.Scalar("n"), Value.UNSENT);
    assertThat(reader.metUnknownColumn()).isFalse();
  }

  @Test
  void aBeforeImageWithAnotherKeyIsAChangeOfKey() {
    Change change = read("{'op':'update','before':{'id':14},'after':{'id':914}}");

    assertThat(Key.touchedBy(change, List.of("id")))
        .map(Key::toString)
        .containsExactly("914", "14");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'id':1}                                              | op         | has no 'op'
          {'op':'merge','after':{'id':1}}                       | op         | 'merge' is not an op
          {'op':'insert'}                                       | after      | needs 'after'
          {'op':'insert','after':[1]}                           | after      | must be an object
          {'op':'delete','after':{'id':1}}                      | before     | needs 'before'
          {'op':'delete','before':{'note':'n'}}                 | before.id  | is missing
          {'op':'insert','after':{'id':null}}                   | after.id   | is NULL
          {'op':'insert','after':{'id':'x'}}                    | after.id   | is not a number
          {'op':'update','before':{'id':'x'},'after':{'id':1}}  | before.id  | is not a number
          {'op':'insert','after':{'id':1,'note':'a','NOTE':1}}  | after.NOTE | sent twice
          {'op':'insert','after':{'id':1},'after':{'id':2}}     | after      | sent twice
          {'op':'update','befor':{'id':2},'after':{'id':1}}     | ``         | 'befor' is not a field
          {'op':'insert','after':{'id':1,'at':1700000000}}      | after.at   | unknown unit
          {'op':'insert','after':{'id':1,'a.b':1}}              | after.a.b  | not a name
          {'op':'insert','after':{'id':1}                       | ``         | cut short
          {'op':'insert','after':{id:1}}                        | ``         | not valid JSON
          {'op':'t'} {'op':'t'}                                 | ``         | more than one
          """)
  void namesTheOneFault(String json, String field, String words) {
    assertThat(problems(json))
        .singleElement()
        .satisfies(problem -> assertThat(problem.field()).isEqualTo(field))
        .satisfies(problem -> assertThat(problem.message()).contains(words));
  }

  @Test
  void aRequiredColumnIsNeverNullAndOnlyAnInsertMustHaveIt() {
    reader = Readers.of(NOTE.withMode(Column.Mode.REQUIRED));

    assertThat(problems("{'op':'insert','after':{'id':1}}").get(0).message()).contains("REQUIRED");
    assertThat(problems("{'op':'update','after':{'id':1,'note':null}}").get(0).field())
        .isEqualTo("after.note");
    assertThat(read("{'op':'upsert','after':{'id':1}}").op()).isEqualTo(Op.UPSERT);
  }

  @Test
  void aSchemaMayComeBeforeOrAfterItsPayload() {
    String schema =
        "'schema':{'type':'struct','fields':[{'field':'after','type':'struct','fields':"
            + "[{'field':'at','type':'int64','name':'io.debezium.time.Timestamp'}]}]}";
    String payload = "'payload' : {'after':{'id':1,'at':86400000},'op':'c','extra':1}";

    assertThat(read("{" + schema + "," + payload + "}"))
        .isEqualTo(read("{" + payload + " , " + schema + "}"))
        .extracting(change -> change.after().get("at"))
        .isEqualTo(new Value.Scalar("1970-01-02T00:00:00Z"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "{'schema':null,'payload':null}"})
  void aTombstoneIsNoChange(String json) {
    assertThat(reader.read(message(json))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"{'id':5}", "{'schema':{'type':'struct'},'payload':{'id':5}}"})
  void readsAKeyWithOrWithoutItsSchema(String json) {
    assertThat(reader.readKey(message(json)).get("id")).isEqualTo(new Value.Scalar("5"));
  }

  @Test
  void aStringIsJsonTextOnlyWhenDebeziumSentIt() {
    String after = "{'op':'c','after':{'id':1,'doc':'[1, 2]'}";

    assertThat(read(after + ",'source':{'connector':'postgresql'}}").after().get("doc"))
        .isEqualTo(new Value.Scalar("[1,2]"));
    assertThat(read(after + "}").after().get("doc")).isEqualTo(new Value.Scalar("\"[1, 2]\""));
  }

  @Test
  void aNewColumnTakesATypeThatKeepsItsValue() {
    Change change =
        read(
            "{'op':'insert','after':{'id':1,'b':true,'i':2,'big':9223372036854775808,'d':0.1,"
                + "'s':'2026-01-01','o':{'a':1},'l':[1,null],'nothing':null,'secret':'x'}}");

    assertThat(reader.addedColumns())
        .map(column -> column.name() + " " + column.type())
        .containsExactly(
            "b BOOL", "i INT64", "big BIGNUMERIC", "d BIGNUMERIC", "s STRING", "o JSON", "l JSON");
    assertThat(change.after().get("l")).isEqualTo(new Value.Scalar("[1,null]"));
    assertThat(change.after().get("secret")).isEqualTo(Value.UNSENT);
    assertThat(read("{'op':'update','after':{'id':1,'i':null}}").after().get("i"))
        .isEqualTo(Value.NULL);
    assertThat(problems("{'op':'update','after':{'id':1,'i':1.5}}").get(0).message())
        .contains("took the type INT64", "Declare it");
  }

  @Test
  void anUnknownColumnFollowsTheTablesPolicy() {
    String json = "{'op':'insert','after':{'tier':{'a':1},'secret':1,'id':1}}";

    reader = Readers.of(NewColumns.IGNORE, List.of());
    assertThat(read(json).after().values()).containsExactly(new Value.Scalar("1"));
    reader = Readers.of(NewColumns.REFUSE, List.of());
    assertThat(problems(json)).map(FieldProblem::field).containsExactly("after.tier");
  }

  @Test
  void refusesWhatIsPastALimit() {
    String start = "{'op':'insert','after':{'id':1,'doc':";

    assertThat(read(start + "[".repeat(498) + "]".repeat(498) + "}}").op()).isEqualTo(Op.INSERT);
    assertThatThrownBy(() -> read(start + "[".repeat(499) + "]".repeat(499) + "}}"))
        .hasMessageContaining("500 levels");
    assertThatThrownBy(() -> read(start + "9".repeat(1001) + "}}"))
        .hasMessageContaining("1000 characters");
    reader = Readers.of(Column.of("doc", Type.INT64).withMode(Column.Mode.REPEATED));
    assertThat(read(start + "[" + "1,".repeat(499_999) + "1]}}").op()).isEqualTo(Op.INSERT);
    assertThatThrownBy(() -> read(start + "[" + "1,".repeat(500_000) + "1]}}"))
        .hasMessageContaining("500,000 array elements");
  }

  @Test
  void changesCannotWidenATablePastWhatCanBeMerged() {
    reader =
        Readers.of(
            IntStream.range(2, 4_900)
                .mapToObj(n -> Column.of("c" + n, Type.INT64))
                .toArray(Column[]::new));

    assertThat(problems("{'op':'insert','after':{'id':1,'last':1,'surplus':1}}"))
        .singleElement()
        .satisfies(problem -> assertThat(problem.message()).contains("'surplus'", "at most 4900"));
  }

  @Test
  void namesAndValuesLoseTheSpacesOfAWebPageButTextKeepsThem() {
    Change change =
        read("{'op':'insert\u00A0','after':{'\uFEFFid':'7\u00A0','Note\u00A0':'\u00A0a '}}");

    assertThat(change.after().get("id")).isEqualTo(new Value.Scalar("7"));
    assertThat(change.after().get("note")).isEqualTo(new Value.Scalar("\u00A0a "));
  }

  @ParameterizedTest
  @ValueSource(strings = {"{'op':'t',}", "{“op”:“t”}", "{'op':None}"})
  void brokenJsonIsRefusedWithoutBeingQuoted(String json) {
    assertThatThrownBy(() -> read(json))
        .hasMessage(
            "This is not valid JSON. Check its commas, brackets and straight double quotes."
                + " JSON has no comments.");
  }

  /** A Kafka record reaches the reader as it is, without being cut from a body first. */
  @Property(seed = "1")
  void anyBytesEndInAChangeAKeyOrAClearError(@ForAll byte[] bytes) {
    ChangeReader fresh = Readers.of(AT, NOTE, Column.of("doc", Type.JSON));
    for (Throwable failure :
        Arrays.asList(
            catchThrowable(() -> fresh.read(Message.of(bytes))),
            catchThrowable(() -> fresh.readKey(Message.of(bytes))))) {
      if (failure != null) {
        assertThat(failure).isInstanceOf(UnreadableChangeException.class).hasMessageEndingWith(".");
      }
    }
  }

  @Property(seed = "1", tries = 5_000)
  void aDamagedRecordEndsInAChangeAKeyOrAClearError(@ForAll Random random) {
    String valid =
"""
{'schema':{'fields':[{'field':'id','type':'int32'},{'field':'after','fields':[
{'field':'at','name':'io.debezium.time.MicroTimestamp'},{'field':'span','name':'io.debezium.time.MicroDuration'},
{'field':'place','name':'io.debezium.data.geometry.Geography'},{'field':'t','name':'io.debezium.time.NanoTime'}]}]},
'payload':{'id':1,'op':'c','after':{'id':1,'at':1767225600000000,'span':-5,'t':1000,'place':{'wkb':'AQI='},'doc':'[1]'}}}""";
    anyBytesEndInAChangeAKeyOrAClearError(Damage.of(valid.replace('\'', '"'), random));
  }
}
