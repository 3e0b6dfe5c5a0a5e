package dev.lopper.sandbox.fault;

import dev.lopper.sandbox.fault.FaultKind.Moment;
import dev.lopper.sandbox.model.Table;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/** The faults that are waiting to strike. Where several match, the oldest does. */
public final class Faults {
  private final List<ArmedFault> armed = new CopyOnWriteArrayList<>();

  public ArmedFault inject(Fault fault) {
    ArmedFault injected = new ArmedFault(fault, armed::remove);
    armed.add(injected);
    return injected;
  }

  /** Disarms every fault, and releases every stalled job. */
  public void clear() {
    armed.forEach(ArmedFault::release);
  }

  /** The fault, if any, that strikes this subject now. */
  public Optional<ArmedFault> strike(Moment moment, Supplier<FaultSubject> subject) {
    List<ArmedFault> candidates =
        armed.stream()
            .filter(fault -> fault.kind().moment() == moment && !fault.isSpent())
            .toList();
    if (candidates.isEmpty()) {
      return Optional.empty();
    }
    FaultSubject described = subject.get();
    for (ArmedFault fault : candidates) {
      if (fault.fire(described)) {
        return Optional.of(fault);
      }
    }
    return Optional.empty();
  }

  /** What a call reports of a table's metadata: what is true now, unless that lags. */
  public JsonNode reported(String call, Table table, JsonNode now) {
    return strike(Moment.METADATA, () -> FaultSubject.of(table.id()).during(call))
        .map(lag -> lag.firstReport(call + " " + table.storage(), now))
        .orElse(now);
  }

  public boolean denies(String permission, FaultSubject subject) {
    return armed.stream()
        .anyMatch(
            fault ->
                !fault.isSpent()
                    && fault.fault().setting("permission").equals(permission)
                    && fault.fault().covers(subject));
  }
}
