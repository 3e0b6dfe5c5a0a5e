package dev.lopper.merge;

import com.github.kagkarlsson.scheduler.SchedulerClient;
import com.github.kagkarlsson.scheduler.task.TaskInstance;
import dev.lopper.run.JobWatcher;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.stereotype.Component;
import org.springframework.transaction.event.TransactionalEventListener;

/** Schedules each turn that is due. Every replica does, and db-scheduler keeps only one of each. */
@Component
class Dispatcher implements SmartLifecycle {
  private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
  private static final Duration TICK = Duration.ofMillis(500);
  private static final Duration QUICK_TICK = Duration.ofMillis(40);
  private static final int QUICK_TICKS = 4;
  private static final Duration PACING_PERIOD = Duration.ofSeconds(30);

  private final DueTablesQuery dueTablesQuery;
  private final List<DueTurns> others;
  private final LoadPacer pacer;
  private final SchedulerClient scheduler;
  private final Clock clock;
  private final Semaphore nudges = new Semaphore(0);
  private final Set<Long> asked = ConcurrentHashMap.newKeySet();
  private final AtomicInteger quickTicks = new AtomicInteger();
  private volatile @Nullable Thread thread;
  private Instant pacedAt = Instant.EPOCH;
  private boolean failing;

  Dispatcher(
      DueTablesQuery dueTablesQuery,
      List<DueTurns> others,
      LoadPacer pacer,
      SchedulerClient scheduler,
      Clock clock) {
    this.others = others;
    this.dueTablesQuery = dueTablesQuery;
    this.pacer = pacer;
    this.scheduler = scheduler;
    this.clock = clock;
  }

  /** Looks at the timetable now, rather than at the next tick. */
  @TransactionalEventListener(
      classes = {FlushEvent.Done.class, DueTurns.Changed.class, JobWatcher.WaitEnded.class},
      fallbackExecution = true)
  void nudge() {
    quickTicks.set(QUICK_TICKS);
    nudges.release();
  }

  /** Gives a table a turn now. The turn itself asks whether the table is due. */
  void nudgeFor(long tableId) {
    asked.add(tableId);
    nudges.release();
  }

  private void run() {
    try {
      while (Thread.currentThread().equals(thread)) {
        dispatch();
        // The turn before may still be ending, and no other can be scheduled until it has.
        boolean quick = quickTicks.getAndUpdate(left -> Math.max(0, left - 1)) > 0;
        Duration wait = quick ? QUICK_TICK : TICK;
        if (nudges.tryAcquire(wait.toMillis(), TimeUnit.MILLISECONDS)) {
          nudges.drainPermits();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void dispatch() {
    try {
      Instant now = clock.instant();
      for (long tableId : List.copyOf(asked)) {
        asked.remove(tableId);
        if (!schedule(tableId, now)) {
          quickTicks.set(QUICK_TICKS);
        }
      }
      if (pacedAt.plus(PACING_PERIOD).isBefore(now)) {
        pacer.refresh();
        pacedAt = now;
      }
      dueTablesQuery.dueAndUnscheduled().forEach(tableId -> schedule(tableId, now));
      for (DueTurns other : others) {
        other.find().forEach(turn -> scheduler.scheduleIfNotExists(turn, now));
      }
      failing = false;
    } catch (RuntimeException e) {
      if (!failing && isRunning()) {
        LOG.warn("Cannot schedule flushes and operations, and keeps trying: {}", e.toString());
      }
      failing = true;
    }
  }

  /** False if the table has a turn already. */
  private boolean schedule(long tableId, Instant now) {
    return scheduler.scheduleIfNotExists(
        new TaskInstance<>(FlushTask.NAME, Long.toString(tableId)), now);
  }

  @Override
  public void start() {
    Thread started = new Thread(this::run, "flush-dispatcher");
    started.setDaemon(true);
    thread = started;
    started.start();
  }

  @Override
  public void stop() {
    thread = null;
    nudge();
  }

  @Override
  public boolean isRunning() {
    return thread != null;
  }
}
