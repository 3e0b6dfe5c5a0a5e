package dev.lopper.run;

import dev.lopper.bigquery.DestinationClients;
import dev.lopper.bigquery.JobStatus;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Polls the jobs that flushes and operations wait for, so that a waiting run has no thread and no
 * changes in memory. The jobs are rows, so any replica polls them, also after a restart.
 */
@Component
class JobWatcher implements SmartLifecycle {
  private static final Logger LOG = LoggerFactory.getLogger(JobWatcher.class);
  private static final int POLLS_AT_ONCE = 8;
  private static final Duration TICK = Duration.ofMillis(50);
  private static final Duration IDLE_TICK = Duration.ofMillis(500);
  private static final Duration ALERT_PERIOD = Duration.ofSeconds(5);

  private final OpenJobs open;
  private final AbandonedJobs abandoned;
  private final TargetLocks locks;
  private final SlowJobAlerts alerts;
  private final DestinationClients clients;
  private final TransactionTemplate transaction;
  private final List<Worker> workers;
  private final Runs runs;
  private final DispatchSignal signal;
  private final Clock clock;
  private final Set<String> beingPolled = ConcurrentHashMap.newKeySet();

  private volatile Instant idleUntil = Instant.EPOCH;
  private volatile @Nullable ScheduledExecutorService threads;

  JobWatcher(
      OpenJobs open,
      AbandonedJobs abandoned,
      TargetLocks locks,
      SlowJobAlerts alerts,
      DestinationClients clients,
      TransactionTemplate transaction,
      List<Worker> workers,
      Runs runs,
      DispatchSignal signal,
      Clock clock) {
    this.open = open;
    this.abandoned = abandoned;
    this.locks = locks;
    this.alerts = alerts;
    this.clients = clients;
    this.transaction = transaction;
    this.workers = workers;
    this.runs = runs;
    this.signal = signal;
    this.clock = clock;
  }

  private void pollDueJobs(ScheduledExecutorService pollers) {
    Instant now = clock.instant();
    // A job that was only just handed over may not be committed yet.
    if (now.isBefore(idleUntil) && now.isAfter(open.lastHandedOver().plus(IDLE_TICK))) {
      return;
    }
    idleUntil = now.plus(IDLE_TICK);
    if (open.anyPolled()) {
      idleUntil = now;
      for (OpenJob job : open.takeDue(POLLS_AT_ONCE - beingPolled.size(), beingPolled)) {
        beingPolled.add(job.jobId());
        pollers.execute(
            () -> {
              logFailure(() -> poll(job));
              beingPolled.remove(job.jobId());
            });
      }
    }
  }

  private void poll(OpenJob job) {
    Long runId = job.runId();
    if (runId == null) {
      abandoned.stop(job);
    } else if (!stillRunning(job) || locks.outdated(runId)) {
      transaction.executeWithoutResult(
          status -> {
            Run run = runs.get(runId);
            workers.forEach(worker -> worker.jobEnded(run));
            signal.send();
            open.stopPolling(job.jobId());
          });
    }
  }

  private boolean stillRunning(OpenJob job) {
    try {
      return !job.jobs(clients.open(job.destination()))
          .status(job.jobId())
          .map(JobStatus::done)
          .orElse(true);
    } catch (RuntimeException failure) {
      // The run meets the same failure when it is resumed, and shows it and backs off as for any
      // other.
      return false;
    }
  }

  // Lopper's database is down, or BigQuery is. Flushes report both.
  private static void logFailure(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException failure) {
      LOG.debug("Cannot poll jobs, and keeps trying", failure);
    }
  }

  @Override
  public void start() {
    CustomizableThreadFactory factory = new CustomizableThreadFactory("job-watcher-");
    factory.setDaemon(true);
    ScheduledExecutorService pool = new ScheduledThreadPoolExecutor(POLLS_AT_ONCE + 1, factory);
    repeat(pool, TICK, () -> pollDueJobs(pool));
    repeat(pool, ALERT_PERIOD, alerts::refresh);
    threads = pool;
  }

  private static void repeat(ScheduledExecutorService pool, Duration delay, Runnable task) {
    var unused =
        pool.scheduleWithFixedDelay(
            () -> logFailure(task), 0, delay.toMillis(), TimeUnit.MILLISECONDS);
  }

  @Override
  public void stop() {
    ScheduledExecutorService pool = threads;
    threads = null;
    if (pool != null) {
      pool.shutdown();
    }
  }

  @Override
  public boolean isRunning() {
    return threads != null;
  }
}
