package dev.lopper.sandbox.job;

import dev.lopper.sandbox.store.DuckDatabase;
import dev.lopper.sandbox.store.JobRecords;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.node.ObjectNode;

/** Finds finished jobs. Nearly every ID asked for is new or recent, and needs no query. */
final class FinishedJobs {
  private static final int HASHES = 1 << 24;
  private static final int RECENT = 32;

  private final DuckDatabase duckDatabase;
  private final BitSet usedHashes = new BitSet(HASHES);
  private final Deque<ObjectNode> recent = new ArrayDeque<>();

  FinishedJobs(DuckDatabase duckDatabase) {
    this.duckDatabase = duckDatabase;
    duckDatabase.change(
        Set.of(),
        session ->
            new JobRecords(session)
                .forEachFinished((project, id) -> usedHashes.set(hash(new JobKey(project, id)))));
  }

  /** Takes note of a job whose record is committed. */
  synchronized void add(ObjectNode job) {
    usedHashes.set(hash(JobKey.of(job)));
    recent.addFirst(job.deepCopy());
    if (recent.size() > RECENT) {
      recent.removeLast();
    }
  }

  Optional<ObjectNode> find(JobKey key) {
    synchronized (this) {
      if (!usedHashes.get(hash(key))) {
        return Optional.empty();
      }
      for (ObjectNode job : recent) {
        if (JobKey.of(job).equals(key)) {
          return Optional.of(job.deepCopy());
        }
      }
    }
    return duckDatabase.read(session -> new JobRecords(session).find(key.project(), key.id()));
  }

  private static int hash(JobKey key) {
    return Math.floorMod(key.hashCode(), HASHES);
  }
}
