package dev.lopper.testing;

/**
 * Work that Lopper is killed in the middle of. A start is dear, so all such work shares the same
 * kills, which are numbered from 0.
 */
public interface Victim extends AutoCloseable {
  int KILLS = 3;
  int LAST_KILL = KILLS - 1;

  /** Sets going what this kill is to interrupt. It is called as soon as Lopper is ready. */
  void begin(int kill);

  /** Returns once the work is where this kill is to find it. */
  void awaitMoment(int kill);

  default void whileDown(int kill) {}

  /** Nothing was lost or doubled. */
  void assertWhole();

  @Override
  default void close() {}
}
