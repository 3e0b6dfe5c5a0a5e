package dev.lopper.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.cloud.bigquery.TimePartitioning;
import com.microsoft.playwright.Page;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The checks that other tests lean on can fail. */
@Slow
class HarnessIT extends LopperIT {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          console.error('logged')                                | logged
          reportError(new Error('thrown'))                       | thrown
          document.body.setAttribute('style', 'color: red')      | Content Security Policy
          """)
  void anErrorInTheBrowserFailsTheTest(String script, String message) {
    Browser watched = new Browser(api.url());
    Page page = watched.anonymousPage();
    page.navigate("/login");
    page.evaluate(script);
    page.evaluate("new Promise(requestAnimationFrame)");
    assertThatThrownBy(watched::close).hasMessageContaining(message);
  }

  @Test
  void theSandboxClientReadsRowsAsTextAndAddsUpBytes() {
    String dataset = uniqueName();
    String table = "`sandbox." + dataset + ".events`";
    bigQuery.createTable(
        dataset, "events", "id INT64 NOT NULL, seen TIMESTAMP", "seen", TimePartitioning.Type.DAY);
    bigQuery.execute(
        "INSERT INTO " + table + " VALUES (1, TIMESTAMP '2026-10-01 09:00:00.000001'), (2, NULL)");

    assertThat(bigQuery.lines("SELECT id, seen FROM " + table + " ORDER BY id"))
        .containsExactly("1|2026-10-01T09:00:00.000001Z", "2|null");
    assertThat(bigQuery.totalBytesProcessed("FROM " + table)).isEqualTo(3 * 8);
    assertThat(bigQuery.tables(dataset)).containsExactly("events");
    bigQuery.dropTable(dataset, "events");
    assertThat(bigQuery.tables(dataset)).isEmpty();
  }
}
