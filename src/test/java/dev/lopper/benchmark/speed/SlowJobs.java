package dev.lopper.benchmark.speed;

import dev.lopper.benchmark.rig.Dataset;
import dev.lopper.benchmark.rig.LopperTable;
import dev.lopper.benchmark.rig.Report;
import dev.lopper.benchmark.rig.Rig;
import dev.lopper.benchmark.rig.Waiting;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.testing.Api;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** One table's flushes, while the sandbox holds a job of each of many other tables. */
public final class SlowJobs {
  private static final int FULL_SLOW_JOBS = 200;
  private static final int FULL_ROUNDS = 30;

  private final Api sandbox;
  private final Dataset slowDataset;
  private final List<LopperTable> slow;
  private final LopperTable quick;
  private final int rounds;
  private long requests;

  private SlowJobs(Rig rig, double scale) {
    this.sandbox = new Api(rig.sandbox().url());
    this.slowDataset = rig.dataset();
    this.slow =
        Stream.generate(() -> Pushing.newTable(rig, slowDataset, "PT1H"))
            .limit((long) Math.ceil(FULL_SLOW_JOBS * scale))
            .toList();
    this.quick = Pushing.newTable(rig, rig.dataset(), "PT1H");
    this.rounds = (int) Math.ceil(FULL_ROUNDS * scale);
  }

  public static void measure(Rig rig, double scale, Report report) {
    SlowJobs jobs = new SlowJobs(rig, scale);
    jobs.medianFlush();
    double first = jobs.medianFlush();
    double besideFlushes = jobs.medianFlushBeside("MERGE", SlowJobs::flush);
    double besideOperations = jobs.medianFlushBeside("SELECT", table -> table.ask("verify"));
    // The JVM is warmer by now, which would flatter the ratios. So the usual gets a second turn.
    double usual = Math.min(first, jobs.medianFlush());

    report.say(
        "A flush: %.3f s alone, %.3f s beside %d slow flushes, %.3f s beside as many operations.",
        usual, besideFlushes, jobs.slow.size(), besideOperations);
    report.atMost("A flush beside slow flushes, over one alone", besideFlushes / usual, 2);
    report.atMost("A flush beside slow operations, over one alone", besideOperations / usual, 2);
    Memory.reportPeak(rig, 0, "slow jobs", report);
  }

  private static void flush(LopperTable table) {
    table.push(Pushing.lines(0, 500));
    table.ask("flush");
  }

  private double medianFlushBeside(String jobType, Consumer<LopperTable> start) {
    Fault stall = Fault.of(FaultKind.STALL_BEFORE).dataset(slowDataset.name()).job(jobType);
    JsonNode armed =
        sandbox.post("/sandbox/faults", stall.always().toJson().toString()).expect(200).json();
    String route = "/sandbox/faults/" + armed.get("id").asString();
    slow.forEach(start);
    Waiting.until(() -> sandbox.get(route).json().get("fired").asInt(), n -> n == slow.size());

    double seconds = medianFlush();

    sandbox.delete(route).expect(200);
    for (LopperTable table : slow) {
      table.awaitStatus(s -> s.get("pendingChanges").asLong() == 0 && !s.hasNonNull("operation"));
    }
    return seconds;
  }

  private double medianFlush() {
    return Stopwatch.median(
        Stream.generate(() -> Flushing.secondsToFlush(quick, Pushing.lines(requests++, 500)))
            .limit(rounds)
            .toList());
  }
}
