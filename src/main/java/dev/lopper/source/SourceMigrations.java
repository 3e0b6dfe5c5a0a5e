package dev.lopper.source;

import dev.lopper.schema.RowRange;
import java.util.List;

/** Tells a source's connector how far the operations that it asked for have followed a table. */
public interface SourceMigrations {

  /** Whether the migration that was asked for has yet to be {@link #followed}. Locks the table. */
  boolean underWay();

  /**
   * In the transaction that gives the settings and the pending changes their new names. From then
   * on changes arrive under those.
   */
  void followed(CopyNeed also);

  /** Where the source has lost rows, as with a partition, that a copy has yet to settle. */
  List<RowRange> lostRanges();

  /** In the transaction that ends the copy which was asked for, done or cancelled. */
  void copied();
}
