package dev.lopper.merge.prune;

import dev.lopper.bigquery.JobStats;

/**
 * How many staged rows no statement has affected yet, where each key has at most one row. Hard
 * deletes are counted apart from the rest. A figure below zero shows a key with several rows.
 *
 * @param exact false if BigQuery gave only a total, so that either kind may be what is short
 */
record RowCountGap(long writes, long deletes, boolean exact) {
  static RowCountGap all(BatchPart part) {
    int deletes = part.count(KeyPlacement::removes);
    return new RowCountGap(part.placements().size() - deletes, deletes, true);
  }

  /** What is still missing after a statement that could have met these keys. */
  RowCountGap after(JobStats job) {
    long written = job.inserted() + job.updated();
    if (written + job.deleted() >= job.rows()) {
      return new RowCountGap(writes - written, deletes - job.deleted(), exact);
    }
    long missed = keys() - job.rows();
    RowCountGap most = new RowCountGap(Math.min(missed, writes), Math.min(missed, deletes), exact);
    return new RowCountGap(most.writes, most.deletes, exact && most.keys() == missed);
  }

  long keys() {
    return writes + deletes;
  }

  boolean doubled() {
    return writes < 0 || deletes < 0;
  }

  RowCountGap less(KeyPlacement found) {
    return found.removes() ? new RowCountGap(writes, deletes - 1, exact) : lessWrites(1);
  }

  RowCountGap lessWrites(long written) {
    return new RowCountGap(writes - written, deletes, exact);
  }
}
