package dev.lopper.resilience;

import dev.lopper.sandbox.fault.ArmedFault;
import dev.lopper.sandbox.fault.Fault;
import dev.lopper.sandbox.fault.FaultKind;
import dev.lopper.sandbox.fault.Faults;
import dev.lopper.testing.SandboxClient;
import dev.lopper.testing.TestTable;
import java.util.Random;

/** A fault case that is armed for one table. */
final class InjectedFault implements AutoCloseable {
  private final FaultCase faultCase;
  private final TestTable table;
  private final SandboxClient bigQuery;
  private final ArmedFault fault;
  private final ArmedFault stall;
  private boolean released;

  InjectedFault(
      FaultCase faultCase, TestTable table, SandboxClient bigQuery, Faults faults, Random random) {
    this.faultCase = faultCase;
    this.table = table;
    this.bigQuery = bigQuery;
    if (faultCase.site().polls()) {
      // A job that ends at once is never polled.
      FaultKind slow = random.nextBoolean() ? FaultKind.STALL_BEFORE : FaultKind.STALL_AFTER;
      fault = faults.inject(faultCase.in(table.name));
      stall = faults.inject(Fault.of(slow).dataset(table.name).job(faultCase.site().job));
    } else {
      // A flush has several steps of a kind, and the later ones find it half applied.
      fault = faults.inject(faultCase.in(table.name).after(random.nextInt(2)));
      stall = faultCase.stalls() ? fault : null;
    }
  }

  FaultCase faultCase() {
    return faultCase;
  }

  boolean fired() {
    return fault.fired() > 0;
  }

  /** Lets a stalled job go on, once its fault has fired. */
  void releaseStalledJob() {
    if (released || stall == null || stall.fired() == 0 || !fired()) {
      return;
    }
    switch (faultCase.action()) {
      case CANCELLED_JOB ->
          table
              .merges()
              .path(0)
              .path("jobs")
              .valueStream()
              .filter(job -> job.get("state").asString().equals("RUNNING"))
              .forEach(job -> bigQuery.google().cancel(job.get("jobId").asString()));
      case VANISHED_STAGING_TABLE ->
          bigQuery.tables(table.name).stream()
              .filter(name -> name.startsWith("_lopper_"))
              .forEach(name -> bigQuery.execute("DROP TABLE IF EXISTS " + table.name + "." + name));
      case NONE -> {}
    }
    stall.release();
    released = true;
  }

  @Override
  public void close() {
    fault.release();
    if (stall != null) {
      stall.release();
    }
  }
}
