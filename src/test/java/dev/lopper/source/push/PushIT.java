package dev.lopper.source.push;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.lopper.inbox.Inbox;
import dev.lopper.inbox.Segment;
import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.table.Tables;
import dev.lopper.testing.Api;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Reply;
import dev.lopper.testing.Slow;
import dev.lopper.testing.TestTable;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.simple.JdbcClient;

class PushIT extends LopperIT {
  private static final String INSERT = "{'op':'insert','after':{'id':1,'status':'new'}}";

  @Autowired private JdbcClient jdbc;
  @Autowired private Tables tables;
  @Autowired private Inbox inbox;
  private TestTable table;

  @BeforeEach
  void describeTable() {
    table = new TestTable(api, bigQuery);
  }

  private Reply push(Api sender, String changes) {
    return sender.post(table.route() + "/changes", changes.replace('\'', '"'));
  }

  private long pending() {
    return table.status().get("pendingChanges").asLong();
  }

  @Test
  void aSegmentThatCannotBeStoredIsNotQuotedInTheFailure() {
    table.save().push(INSERT);
    long id = tables.get(table.name).id();
    List<Segment> stored = inbox.readThrough(id, Long.MAX_VALUE);
    jdbc.sql("UPDATE inbox SET last_number = 0 WHERE table_id = ?").param(id).update();

    Throwable failure = catchThrowable(() -> inbox.append(id, stored));

    StringWriter logged = new StringWriter();
    failure.printStackTrace(new PrintWriter(logged));
    assertThat(logged.toString())
        .contains("duplicate key")
        .doesNotContainIgnoringCase(
            jdbc.sql("SELECT encode(body, 'hex') FROM segment WHERE table_id = ?")
                .param(id)
                .query(String.class)
                .single());
  }

  @Test
  void everyTypeReachesTheTargetExactly() {
    table
        .with(
            """
            'columns': [{'name':'id','type':'INT64'}, {'name':'created_at','type':'TIMESTAMP'},
              {'name':'n','type':'BIGNUMERIC'}, {'name':'f','type':'FLOAT64'}, {'name':'b','type':'BYTES'},
              {'name':'unit price','type':'NUMERIC(9,2)','encoding':'BASE64_DECIMAL'},
              {'name':'d','type':'DATE','encoding':'EPOCH_DAYS'}, {'name':'t','type':'TIME'},
              {'name':'window','type':'JSON'}, {'name':'raw','type':'STRING'}, {'name':'l','type':'ARRAY<INT64>'},
              {'name':'s','type':'STRUCT','fields':[{'name':'ok','type':'BOOL'}]}]
            """)
        .save()
        .merge(
            """
            {'op':'insert','after':{'id':9007199254740993,'created_at':'2026-05-31 22:45-06',
             'n':0.12345678901234567890123456789,'f':'0.1','b':'AQI=','unit price':'BNI=','d':20454,
             't':'9:05','window':{'a':[1,null]},'raw':{'ref':98765432109876543210123},'l':[1,2],'s':{'ok':true}}}
            """);

    assertThat(table.rows("id, n, f, b, `unit price`, d, t, `window`, raw, s.ok, ARRAY_LENGTH(l)"))
        .containsExactly(
            "9007199254740993|0.12345678901234567890123456789|0.1|AQI=|12.34|2026-01-01|09:05:00"
                + "|{\"a\":[1,null]}|{\"ref\":98765432109876543210123}|true|2");
    assertThat(table.rows("created_at = TIMESTAMP '2026-06-01 04:45:00+00'"))
        .containsExactly("true");
  }

  @Slow
  @Test
  void oneBadChangeAfterManySegmentsRefusesThemAll() {
    table.save().ask("pause");
    String good =
        IntStream.range(0, 25_000)
            .mapToObj(
                id ->
                    "{'op':'insert','after':{'id':%d,'note':'%s'}}\n"
                        .formatted(id, UUID.randomUUID()))
            .collect(Collectors.joining());

    Reply refused = push(api, good + "{'op':'insert','after':{'id':1,'created_at':'soon'}}");

    assertThat(refused.expect(422).json().at("/errors/0/field").asString())
        .isEqualTo("line 25001, after.created_at");
    assertThat(pending()).isZero();
    assertThat(push(api, good).expect(202).json().get("accepted").asInt()).isEqualTo(25_000);
    table.ask("resume").ask("flush").drained();
    assertThat(table.rows("COUNT(DISTINCT note)")).containsExactly("25000");
  }

  @Test
  void anIngestTokenPushesWithWhateverHeadersItsClientSends() {
    table.save();
    Api sender = api.withNewToken("INGEST").withHeader("Accept", "application/x-ndjson");

    for (String type :
        List.of("application/x-www-form-urlencoded", "multipart/form-data", "text/plain", "json")) {
      push(sender.withHeader("Content-Type", type), INSERT).expect(202);
    }

    assertThat(pending()).isEqualTo(4);
    push(api.withHeader("Content-Encoding", "br"), INSERT).expect(415);
    api.post("/api/v1/tables/" + uniqueName() + "/changes", "[]").expect(404);
  }

  @Test
  void repeatsOfAKeyAddNothingEvenAtTheSameMoment() throws Exception {
    table.save();
    Api keyed = api.withHeader("Idempotency-Key", "batch-1");

    List<Reply> replies = atOnce(Collections.nCopies(16, () -> push(keyed, INSERT)));

    assertThat(replies)
        .extracting(reply -> reply.expect(202).text())
        .containsOnly("{\"accepted\":1}");
    assertThat(pending()).isEqualTo(1);
    assertThat(table.alerts()).isEmpty();
  }

  @Test
  void aKeyRepeatedWithAnotherBodyIsRefusedAndAddsNothing() {
    table.save().ask("pause");
    Api keyed = api.withHeader("Idempotency-Key", "batch-1");
    push(keyed, INSERT).expect(202);

    Reply reply = push(keyed, INSERT + INSERT).expect(422);

    assertThat(reply.text()).contains("Idempotency-Key", "'batch-1'", "another body");
    assertThat(pending()).isEqualTo(1);
    assertThat(push(keyed, INSERT).expect(202).json().get("accepted").asInt()).isEqualTo(1);
  }

  @Test
  void ofBodiesThatRaceWithOneKeyOneIsTakenAndTheOthersAreRefused() throws Exception {
    table.save().ask("pause");
    Api keyed = api.withHeader("Idempotency-Key", "batch-1");
    List<Callable<Reply>> sendings =
        IntStream.rangeClosed(1, 8)
            .<Callable<Reply>>mapToObj(count -> () -> push(keyed, INSERT.repeat(count)))
            .toList();

    List<Reply> replies = atOnce(sendings);

    assertThat(replies)
        .filteredOn(reply -> reply.status() != 422)
        .singleElement()
        .satisfies(
            taken ->
                assertThat(pending()).isEqualTo(taken.expect(202).json().get("accepted").asInt()));
  }

  private static List<Reply> atOnce(List<Callable<Reply>> sendings) throws Exception {
    ExecutorService senders = Executors.newFixedThreadPool(8);
    try {
      List<Reply> replies = new ArrayList<>();
      for (Future<Reply> reply : senders.invokeAll(sendings)) {
        replies.add(reply.get());
      }
      return replies;
    } finally {
      senders.shutdown();
    }
  }

  @Test
  void aKeyIsKeptForSevenDaysAndOnlyOnceItsBatchIsAccepted() {
    table.save();
    Api old = api.withHeader("Idempotency-Key", "old");
    Api recent = api.withHeader("Idempotency-Key", "recent");
    push(old, "{'op':'what'}").expect(422);
    push(old, INSERT).expect(202);
    push(recent, INSERT).expect(202);
    jdbc.sql(
            "UPDATE idempotency_key SET accepted_at = now() - CASE key WHEN 'old'"
                + " THEN interval '169 hours' ELSE interval '167 hours' END WHERE table_id = ?")
        .param(tables.get(table.name).id())
        .update();

    push(api.withHeader("Idempotency-Key", "new"), INSERT).expect(202);
    push(recent, INSERT).expect(202);
    assertThat(pending()).isEqualTo(3);
    push(old, INSERT).expect(202);
    assertThat(pending()).isEqualTo(4);
  }

  @Test
  void aFullInboxAlertsThenRefusesUntilItHasDrained() {
    table.save().ask("pause");
    Api keyed = api.withHeader("Idempotency-Key", "first");
    long step = inbox.capacity() * 17 / 20;
    occupy(step);
    push(keyed, INSERT).expect(202);
    assertThat(table.alerts()).containsExactly("INBOX_NEARLY_FULL");

    occupy(step);
    assertThat(push(api, INSERT).expect(429).header("Retry-After")).isEqualTo("30");
    push(keyed, INSERT).expect(202);

    occupy(-2 * step);
    table.ask("resume").ask("flush").drained();
    await().until(table::alerts, List::isEmpty);
    push(api, INSERT).expect(202);
  }

  private void occupy(long bytes) {
    jdbc.sql("UPDATE inbox SET pending_bytes = pending_bytes + ? WHERE table_id = ?")
        .params(bytes, tables.get(table.name).id())
        .update();
  }

  @Test
  void aNewColumnKeepsItsTypeAndCanBeClearedBeforeTheTargetHasIt() {
    table.with("'newColumns': 'ADD'").save();
    table.push(
        "{'op':'insert','after':{'id':1,'tier':5}}", "{'op':'insert','after':{'id':2,'tier':6}}");

    assertThat(push(api, "{'op':'insert','after':{'id':3,'tier':'gold'}}").expect(422).text())
        .contains("took the type INT64");
    table.merge("{'op':'update','after':{'id':2,'tier':null}}");

    assertThat(table.rows("id, IFNULL(tier, -1)")).containsExactly("1|5", "2|-1");
  }

  @Test
  void aColumnAddedInBigQueryIsKnownAtOnce() {
    table.with("'newColumns': 'REFUSE'").save();
    String change = "{'op':'insert','after':{'id':1,'due':'2026-1-2'}}";
    push(api, change).expect(422);

    bigQuery.execute("ALTER TABLE " + table.target() + " ADD COLUMN due DATE");
    table.merge(change);

    assertThat(table.rows("due")).containsExactly("2026-01-02");
  }

  @Test
  void changesAreJudgedAndAcceptedWhileBigQueryIsDown() {
    table.with("'newColumns': 'ADD'").save();

    try (ArmedFault down =
        sandbox.faults().inject(Fault.of(FaultKind.UNAVAILABLE).dataset(table.name).always())) {
      push(api, "{'op':'insert','after':{'id':1,'tier':'gold'}}").expect(202);
      push(api, "{'op':'insert','after':{'id':'x'}}").expect(422);
      push(api, INSERT).expect(202);
      assertThat(down.fired()).isEqualTo(1);
    }
  }

  @Slow
  @Test
  void aBodyThatUnpacksPastTheLimitIsRefused() throws IOException {
    table.save();
    byte[] blank = new byte[1 << 20];
    Arrays.fill(blank, (byte) ' ');
    ByteArrayOutputStream member = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(member)) {
      out.write(blank);
    }

    Reply reply =
        api.send(
            "POST",
            table.route() + "/changes",
            BodyPublishers.ofByteArrays(Collections.nCopies(513, member.toByteArray())));

    assertThat(reply.expect(413).text()).contains("512 MiB");
  }
}
