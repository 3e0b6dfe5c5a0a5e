package dev.lopper.sandbox.fault;

import dev.lopper.sandbox.model.ApiException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/** A fault that has been injected. Closing it disarms it, and releases the jobs that it holds. */
public final class ArmedFault implements AutoCloseable {
  private final Fault fault;
  private final Consumer<ArmedFault> disarm;
  private final CompletableFuture<Boolean> released = new CompletableFuture<>();
  private final Map<String, JsonNode> firstReports = new ConcurrentHashMap<>();
  private long matches;
  private long fired;

  ArmedFault(Fault fault, Consumer<ArmedFault> disarm) {
    this.fault = fault;
    this.disarm = disarm;
  }

  public Fault fault() {
    return fault;
  }

  public FaultKind kind() {
    return fault.kind();
  }

  /** How many times it has struck. */
  public synchronized long fired() {
    return fired;
  }

  /** Lets stalled jobs go on, and strikes no more. */
  public void release() {
    disarm.accept(this);
    released.complete(true);
  }

  @Override
  public void close() {
    release();
  }

  synchronized boolean isSpent() {
    return fired >= fault.count("times", 1);
  }

  synchronized boolean fire(FaultSubject subject) {
    if (isSpent() || !fault.matches(subject) || ++matches <= fault.count("after", 0)) {
      return false;
    }
    fired++;
    return true;
  }

  JsonNode firstReport(String subject, JsonNode now) {
    return firstReports.computeIfAbsent(subject, first -> now);
  }

  /** Blocks until this is released, or the other thing happens. */
  public void holdUntilReleasedOr(CompletableFuture<?> other) {
    CompletableFuture.anyOf(released, other).join();
  }

  public ApiException error(FaultSubject subject) {
    String permission = fault.setting("permission");
    ApiException usual =
        kind()
            .error(
                subject.tables().isEmpty() ? "" : subject.tables().get(0).toString(),
                permission.isEmpty() ? subject.permissions().get(0) : permission);
    return fault.setting("saying").isEmpty()
        ? usual
        : new ApiException(usual.reason(), fault.setting("saying"));
  }
}
