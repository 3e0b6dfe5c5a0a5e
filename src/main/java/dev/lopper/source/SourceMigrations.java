package dev.lopper.source;

/** Tells a source's connector how far the operations that it asked for have followed a table. */
public interface SourceMigrations {

  /** Whether the migration that was asked for has yet to be {@link #followed}. Locks the table. */
  boolean underWay();

  /**
   * In the transaction that gives the settings and the pending changes their new names. From then
   * on changes arrive under those.
   */
  void followed(CopyNeed also);

  /** In the transaction that ends the copy which was asked for, done or cancelled. */
  void copied();
}
