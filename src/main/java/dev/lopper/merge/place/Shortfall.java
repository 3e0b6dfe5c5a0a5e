package dev.lopper.merge.place;

import dev.lopper.bigquery.JobFigures;

/**
 * How many staged rows no statement has affected yet, where each key has at most one row. Hard
 * deletes are counted apart from the rest. A figure below zero shows a key with several rows.
 *
 * @param exact false if BigQuery gave only a total, so that either kind may be what is short
 */
record Shortfall(long writes, long deletes, boolean exact) {
  static Shortfall all(Part part) {
    int deletes = part.count(Guess::removes);
    return new Shortfall(part.guesses().size() - deletes, deletes, true);
  }

  /** What is still missing after a statement that could have met these keys. */
  Shortfall after(JobFigures job) {
    long written = job.inserted() + job.updated();
    if (written + job.deleted() >= job.rows()) {
      return new Shortfall(writes - written, deletes - job.deleted(), exact);
    }
    long missed = keys() - job.rows();
    Shortfall most = new Shortfall(Math.min(missed, writes), Math.min(missed, deletes), exact);
    return new Shortfall(most.writes, most.deletes, exact && most.keys() == missed);
  }

  long keys() {
    return writes + deletes;
  }

  boolean doubled() {
    return writes < 0 || deletes < 0;
  }

  /** Whether these figures say which keys are left. */
  boolean reliable() {
    return exact && !doubled();
  }

  Shortfall less(Guess found) {
    return found.removes() ? new Shortfall(writes, deletes - 1, exact) : lessWrites(1);
  }

  Shortfall lessWrites(long written) {
    return new Shortfall(writes - written, deletes, exact);
  }
}
