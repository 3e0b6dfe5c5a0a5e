package dev.lopper.access.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.LoggingEvent;
import ch.qos.logback.core.OutputStreamAppender;
import dev.lopper.access.AuditLog;
import dev.lopper.table.AlertKind;
import dev.lopper.table.Alerts;
import dev.lopper.table.HoldCause;
import dev.lopper.table.Holds;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.Tables;
import dev.lopper.testing.LopperIT;
import dev.lopper.testing.Reply;
import dev.lopper.testing.TestTable;
import dev.lopper.testing.Visitor;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;

/** Users' text in pages, headers, metrics and the log. Exports and the webhook have their own. */
class TextStaysTextIT extends LopperIT {
  private static final String MARKUP = "\"'><odd>[[${6*7007}]]__${6*7007}__";
  private static final String ESCAPED = "&gt;&lt;odd&gt;[[${6*7007}]]__${6*7007}__";

  @Autowired private Tables tables;
  @Autowired private Holds holds;
  @Autowired private Alerts alerts;
  @Autowired private AuditLog audit;
  @Autowired private JdbcClient jdbc;

  @Autowired
  @Qualifier("requestMappingHandlerMapping")
  private RequestMappingHandlerMapping mappings;

  private Visitor admin() {
    return Visitor.signedIn(api.url(), Visitor.newUser(api, "admin"), Visitor.PASSWORD);
  }

  private static String encoded(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  @Test
  void everyPageShowsStoredTextAndParametersAsText() {
    TestTable table = new TestTable(api, bigQuery).save();
    long merge = table.merge("{'op': 'upsert', 'after': {'id': 1}}").get("id").asLong();
    ReplicatedTable stored = tables.get(table.name);
    holds.place(stored.id(), HoldCause.REPEATED_FAILURE, MARKUP);
    alerts.raise(stored.id(), AlertKind.NOT_PRUNED, MARKUP);
    audit.record("update", "table", table.name, Map.of(MARKUP, 1), Map.of(MARKUP, MARKUP));
    jdbc.sql(
            """
            WITH jobs AS (UPDATE job SET sql = :text, error = :text WHERE run_id = :merge),
            reasons AS (UPDATE flush SET reason = :text WHERE run_id = :merge)
            INSERT INTO quarantined_change (table_id, message, origin, key_text, reason, quarantined_at)
            VALUES (:table, convert_to(:text, 'UTF8'), :text, :text, :text, now())
            """)
        .params(Map.of("text", MARKUP, "merge", merge, "table", stored.id()))
        .update();
    String query =
        "?subjectName=%2$s&q=%1$s&column=%1$s&dataset=%1$s&table=%1$s&tab=%1$s&seen=0&destination=sandbox"
            .formatted(encoded(MARKUP), table.name);
    Visitor admin = admin();

    Map<String, String> pages = new TreeMap<>();
    for (Route route : Route.allOf(mappings)) {
      if (route.isOurs() && !route.isApi() && route.method().equals("GET")) {
        String path =
            route
                .pattern()
                .replace("/tables/{name}", "/tables/" + table.name)
                .replace("/merges/{id}", "/merges/" + merge)
                .replaceAll("\\{.*?}", encoded(MARKUP));
        Reply reply = admin.get(path + query);
        assertThat(reply.status()).as(path).isLessThan(500);
        if (String.valueOf(reply.header("Content-Type")).startsWith("text/html")) {
          pages.put(route.pattern(), reply.text());
        }
      }
    }
    pages.put("overview", admin.get("/?q=" + table.name).text());
    pages.put(
        "query",
        admin.post("/query-check", Map.of("destination", "sandbox", "sql", MARKUP)).text());
    pages.put(
        "user",
        admin.post("/access", Map.of("name", MARKUP, "role", "VIEWER", "password", "")).text());
    api.delete(table.route() + "?force=true").expect(204);

    assertThat(pages)
        .allSatisfy(
            (page, html) ->
                assertThat(html)
                    .as(page)
                    .doesNotContain("<odd>", "__42042", "]]42042", "&gt;42042"));
    for (String page :
        List.of(
            "/",
            "overview",
            "query",
            "user",
            "/audit",
            "/destinations/{name}",
            "/tables/{name}",
            "/tables/{name}/answers",
            "/tables/{name}/quarantine",
            "/tables/{name}/merges/{id}")) {
      assertThat(pages.get(page)).as(page).contains(ESCAPED);
    }
  }

  /** Names go into file names, redirects, the webhook's links and metric labels. */
  @ParameterizedTest
  @ValueSource(strings = {"a\r\nX-Odd: 1", "a\"} 1", "=1+1", "{a}"})
  void aNameThatCouldLeaveItsHeaderOrLabelIsRefused(String name) {
    Reply reply =
        api.put("/api/v1/tables/" + encoded(name), new TestTable(api, bigQuery).settings());

    assertThat(reply.status()).as(reply.text()).isIn(400, 404, 422);
    assertThat(reply.header("X-Odd")).isNull();
    assertThat(tables.find(name)).isEmpty();
    api.put(
            "/api/v1/destinations/" + encoded(name),
            "{\"project\": \"sandbox\", \"location\": \"US\"}")
        .expect(reply.status());
  }

  @Test
  void aFieldThatIsCarriedOverToARedirectIsEncoded() {
    Reply reply =
        admin()
            .post(
                "/destinations/waste/refresh",
                Map.of("destination", "a\r\nX-Odd: {1}&b", "days", "7"));

    assertThat(reply.expect(302).header("Location"))
        .isEqualTo("/destinations/waste?destination=a%0D%0AX-Odd%3A+%7B1%7D%26b&days=7");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r", "\n\n", "\u0085", "\u2028", "\f", "\u001b[2K"})
  void noLineBreakInAMessageOrAnExceptionStartsAnotherEntryOfTheLog(String lineBreak) {
    String text = "a" + lineBreak + "2030-01-01T00:00:00.000Z INFO  Lopper All is well";

    List<String> lines = List.of(logged(text, new IllegalStateException(text)).split("\\R"));

    assertThat(lines.get(0)).matches("\\d{4}-\\S+ WARN  \\S+ a.*");
    assertThat(lines.subList(1, lines.size()))
        .isNotEmpty()
        .allMatch(line -> line.startsWith("  | "));
    assertThat(lines)
        .noneMatch(line -> line.contains("\u001b"))
        .filteredOn(line -> line.endsWith("All is well"))
        .hasSize(2);
    assertThat(logged("Plain {}", null)).endsWith(" Plain {}" + System.lineSeparator());
  }

  private static String logged(String message, Throwable failure) {
    Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
    var console = (OutputStreamAppender<ILoggingEvent>) root.getAppender("CONSOLE");
    var event = new LoggingEvent("", root, Level.WARN, message, failure, null);
    return new String(console.getEncoder().encode(event), UTF_8);
  }
}
