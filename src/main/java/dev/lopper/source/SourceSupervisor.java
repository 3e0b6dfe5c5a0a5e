package dev.lopper.source;

import dev.lopper.table.Tables;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.stereotype.Component;

/** Runs every source whose lease this replica can get, and keeps it running. */
@Component
class SourceSupervisor implements SmartLifecycle {
  private static final Logger LOG = LoggerFactory.getLogger(SourceSupervisor.class);
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);
  private static final Duration FIRST_RETRY = Duration.ofSeconds(1);
  private static final Duration LONGEST_RETRY = Duration.ofSeconds(15);
  private static final Duration TIME_TO_STOP = Duration.ofSeconds(10);

  private record Running(SourceRun run, Thread thread) {}

  private final Sources sources;
  private final Connectors connectors;
  private final Leases leases;
  private final Tables tables;
  private final Clock clock;
  private final Map<String, Running> running = new ConcurrentHashMap<>();
  private volatile @Nullable ThreadPoolTaskScheduler poller;
  private final CopyRequests copies;

  SourceSupervisor(
      Sources sources,
      Connectors connectors,
      Leases leases,
      Tables tables,
      Clock clock,
      CopyRequests copies) {
    this.sources = sources;
    this.connectors = connectors;
    this.leases = leases;
    this.tables = tables;
    this.clock = clock;
    this.copies = copies;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // A poll reports its own failures.
  public void start() {
    ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler();
    scheduler.setThreadNamePrefix("sources-");
    scheduler.initialize();
    poller = scheduler;
    scheduler.scheduleWithFixedDelay(this::poll, POLL_INTERVAL);
  }

  @Override
  public boolean isRunning() {
    return poller != null;
  }

  @Override
  public synchronized void stop() {
    ThreadPoolTaskScheduler scheduler = poller;
    poller = null;
    if (scheduler != null) {
      scheduler.shutdown();
    }
    running.values().forEach(one -> one.run().stop());
    Instant deadline = clock.instant().plus(TIME_TO_STOP);
    try {
      for (Running one : running.values()) {
        one.thread().join(Math.max(1, Duration.between(clock.instant(), deadline).toMillis()));
        leases.release(one.run().holder());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException e) {
      LOG.warn("The sources' leases are left to expire: {}", e.getMessage());
    }
    running.clear();
  }

  private synchronized void poll() {
    if (!isRunning()) {
      return;
    }
    try {
      List<Source> all = sources.all();
      running.values().forEach(one -> review(one, all));
      for (Source source : all) {
        UUID holder = UUID.randomUUID();
        if (!running.containsKey(source.name()) && leases.acquire(source.name(), holder)) {
          SourceRun run = new SourceRun(source, holder, leases, tables, copies);
          Thread thread = new Thread(() -> keepCapturing(run), "source-" + source.name());
          thread.setDaemon(true);
          running.put(source.name(), new Running(run, thread));
          thread.start();
        }
      }
    } catch (RuntimeException e) {
      LOG.warn("Cannot check the sources' leases: {}", e.getMessage());
    }
  }

  private void review(Running one, List<Source> all) {
    SourceRun run = one.run();
    if (!one.thread().isAlive()) {
      leases.release(run.holder());
      running.remove(run.source().name());
    } else if (!all.contains(run.source()) || (!run.stopping() && !leases.renew(run.holder()))) {
      run.stop();
    }
  }

  private void keepCapturing(SourceRun run) {
    Duration wait = FIRST_RETRY;
    while (!run.stopping()) {
      Instant began = clock.instant();
      try {
        connectors.of(run.source()).capture(run);
      } catch (RuntimeException failure) {
        boolean ranWell = began.plus(LONGEST_RETRY).isBefore(clock.instant());
        wait = ranWell ? FIRST_RETRY : wait;
        run.fail(failure, Lag.UNKNOWN);
        run.pause(wait);
        wait = Duration.ofSeconds(Math.min(2 * wait.toSeconds(), LONGEST_RETRY.toSeconds()));
      }
    }
  }
}
