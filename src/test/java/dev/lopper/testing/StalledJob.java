package dev.lopper.testing;

import static org.awaitility.Awaitility.await;

import dev.lopper.sandbox.fault.Fault;
import java.time.Duration;

/** A fault that holds up one table's job, in the sandbox of another process. */
public final class StalledJob {
  private final Api sandbox;
  private final String id;

  public StalledJob(LopperProcess lopper, Fault moment, TestTable table) {
    this(lopper, moment.dataset(table.name));
  }

  public StalledJob(LopperProcess lopper, Fault moment) {
    sandbox = new Api(lopper.sandboxUrl());
    String fault = moment.toJson().toString();
    id = sandbox.post("/sandbox/faults", fault).expect(200).json().get("id").asString();
  }

  public void awaitReached() {
    await()
        .pollInterval(Duration.ofMillis(250))
        .until(() -> sandbox.get("/sandbox/faults/" + id).json().get("fired").asInt() == 1);
  }
}
