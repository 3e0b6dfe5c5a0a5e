package dev.lopper.run;

import dev.lopper.table.ReplicatedTable;
import java.time.Instant;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One replica's try at a flush or an operation. The {@link Runner} decides what follows an
 * interruption, and the attempt records that where its kind of work keeps its state.
 */
public interface Attempt {
  ReplicatedTable table();

  /** Runs from the top. Steps that have finished give their recorded outcomes. */
  void run();

  /** Closes a run that has ended. Called unless the work is left for later. */
  void cleanUp();

  /** How many failures in a row came before this attempt's. */
  int earlierFailures();

  /** Nothing has failed. Asks for the time while holding the lock on the table's state. */
  void postpone(@Nullable String doing, Supplier<Instant> until);

  void retry(RunInterruptedException failure, Instant at);

  /** Ends the run as failed, and has a new one do the same work. */
  void startOver(RunInterruptedException reason, Instant at);

  /** Retrying will not help. */
  void stop(RunInterruptedException failure);
}
