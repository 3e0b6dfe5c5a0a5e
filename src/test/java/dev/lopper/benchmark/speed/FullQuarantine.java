package dev.lopper.benchmark.speed;

import static java.util.stream.Collectors.joining;

import dev.lopper.benchmark.rig.Report;
import dev.lopper.benchmark.rig.Rig;
import dev.lopper.benchmark.rig.Waiting;
import dev.lopper.testing.SandboxClient;
import dev.lopper.testing.TestTable;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** What a nearly full quarantine adds to a flush of one row. */
public final class FullQuarantine {
  private static final int FULL_CHANGES = 95_000;
  private static final int ROUNDS = 15;
  private static final Duration LONGER_THAN_A_FLUSH = Duration.ofMillis(500);

  private FullQuarantine() {}

  public static void measure(Rig rig, double scale, Report report) {
    int changes = (int) Math.ceil(FULL_CHANGES * scale);
    SandboxClient bigQuery = new SandboxClient(rig.sandbox().url());
    TestTable full = withQuarantined(changes, rig, bigQuery);
    TestTable empty = withQuarantined(0, rig, bigQuery);
    Stopwatch.Times times =
        Stopwatch.inTurns(
            ROUNDS / 3,
            ROUNDS,
            round -> secondsToFlush(full, changes + round),
            round -> secondsToFlush(empty, changes + round));
    times.describe(
        report, Report.format("A flush of one row, with %,d quarantined", changes), "with none");
    report.atMost(
        "A flush with that quarantine over one with none", times.lopper() / times.baseline(), 1.5);
  }

  /** The changes are accepted as text, and the column is then made a number. */
  private static TestTable withQuarantined(int changes, Rig rig, SandboxClient bigQuery) {
    TestTable table = new TestTable(rig.api(), bigQuery).save().ask("pause");
    if (changes > 0) {
      table.push(
          IntStream.range(0, changes).mapToObj(id -> insert(id, "x")).collect(joining("\n")));
    }
    bigQuery.execute(
        "CREATE OR REPLACE TABLE %s (id INT64, created_at TIMESTAMP, status INT64, note STRING) PARTITION BY DATE(created_at)"
            .formatted(table.target()));
    table.ask("resume").ask("flush");
    Waiting.until(table::status, status -> status.get("quarantinedChanges").asInt() == changes);
    return table;
  }

  private static String insert(int id, String status) {
    return "{'op': 'insert', 'after': {'id': %d, 'created_at': '2026-03-01', 'status': '%s'}}"
        .formatted(id, status);
  }

  /** From the request until the flush is recorded. Polling meanwhile would slow it. */
  private static double secondsToFlush(TestTable table, int id) {
    table.push(insert(id, "1"));
    Instant asked = Instant.now();
    table.ask("flush");
    Waiting.pause(LONGER_THAN_A_FLUSH);
    JsonNode merge = table.drained();
    return Stopwatch.secondsBetween(asked, Stopwatch.instant(merge.get("endedAt")));
  }
}
