package dev.lopper.testing;

/**
 * Work that Lopper is killed in the middle of. A start is expensive, so all such work shares the
 * same kills, which are numbered from 0.
 */
public interface KillScenario extends AutoCloseable {
  int KILLS = 3;
  int LAST_KILL = KILLS - 1;

  /** Starts the work that this kill is to interrupt. It is called as soon as Lopper is ready. */
  void begin(int kill);

  /** Returns once the work has reached the point at which to kill. */
  void awaitKillPoint(int kill);

  default void whileDown(int kill) {}

  void assertNothingLostOrDuplicated();

  @Override
  default void close() {}
}
