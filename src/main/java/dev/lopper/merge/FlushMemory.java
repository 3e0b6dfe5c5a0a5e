package dev.lopper.merge;

import dev.lopper.run.RunInterruptedException;
import java.util.concurrent.Semaphore;
import org.springframework.stereotype.Component;

/** Shares a third of the heap among the flushes that run at once. */
@Component
class FlushMemory {
  private static final long UNIT = 1 << 20;
  private static final long LARGEST_BATCH = 1L << 30;

  private final int units = (int) (Runtime.getRuntime().maxMemory() / 3 / UNIT);
  private final Semaphore free = new Semaphore(units);

  /**
   * Larger batches scan the same partitions less often. A third of the share is left for others.
   */
  long batchBytes() {
    return Math.min(LARGEST_BATCH, units * UNIT * 2 / 3);
  }

  /** Does the work, or has it wait until there is room. Under a megabyte there always is. */
  void within(long heapBytes, Runnable work) {
    int needed = (int) Math.min(units, heapBytes / UNIT);
    if (!free.tryAcquire(needed)) {
      throw RunInterruptedException.waiting("Waiting for memory");
    }
    try {
      work.run();
    } finally {
      free.release(needed);
    }
  }
}
