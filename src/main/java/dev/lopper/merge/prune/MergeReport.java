package dev.lopper.merge.prune;

import dev.lopper.change.Key;
import dev.lopper.change.NetChange;
import dev.lopper.change.Row;
import dev.lopper.inbox.QuarantineCause;
import dev.lopper.inbox.QuarantineUpdate;
import dev.lopper.merge.batch.Batch;
import dev.lopper.run.Job;
import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.Value;
import dev.lopper.table.AlertKind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Gathers what a flush learns as it goes. Nothing is raised until the whole batch is applied. */
public final class MergeReport {
  private final FlushPlan plan;
  private final @Nullable Partitioning partitioning;
  private final Map<AlertKind, String> alerts = new EnumMap<>(AlertKind.class);
  private final Map<Key, Batch.Unwritable> unwritable = new HashMap<>();
  private final Map<Partition, Integer> found = new TreeMap<>(Comparator.reverseOrder());
  private final Set<Key> moved = new HashSet<>();
  private List<BatchPart> parts = List.of();
  private PartitionSet filter = PartitionSet.NONE;
  private long readUnpruned;
  private int missed;
  private int nowhere;
  private boolean rowsMissed;
  private @Nullable String whyUnpruned;
  private int placedByIndex;
  private int absentFromIndex;
  private boolean sharedHashes;
  private boolean indexOutdated;

  public MergeReport(FlushPlan plan) {
    this.plan = plan;
    this.partitioning = plan.target().partitioning();

    if (plan.settings().appends()) {
      whyUnpruned = "The changes were appended to the history, with no MERGE.";
    } else if (plan.pruning() == null) {
      whyUnpruned =
          partitioning == null ? "The table is not partitioned." : "The merge predicate is off.";
    }
  }

  void staged(List<KeyPlacement> placements, List<BatchPart> inParts) {
    parts = inParts;
    if (partitioning != null) {
      alertIfExpired(partitioning, placements);
    }
  }

  /** BigQuery takes the rows of an expired partition, but does not keep them. */
  private void alertIfExpired(Partitioning by, List<KeyPlacement> placements) {
    List<Partition> expired =
        placements.stream()
            .filter(KeyPlacement::writes)
            .map(KeyPlacement::destination)
            .filter(to -> to != null && plan.target().expired(to, plan.madeAt()))
            .toList();
    if (!expired.isEmpty()) {
      alerts.put(
          AlertKind.EXPIRED_PARTITION,
          "Rows that one merge wrote to expired partitions, such as %s: %s. BigQuery drops them at once. Lengthen the table's partition expiry to keep such rows."
              .formatted(by.label(expired.get(expired.size() - 1)), expired.size()));
    }
  }

  void ran(Job job, int reach) {
    PartitionSet given = job.statement().partitions();
    long read = job.figures().partitionsProcessed();
    if (job.statement().kind().equals(Job.MERGE)) {
      filter = given == null ? filter : filter.union(given);
      readUnpruned = given == null ? Math.max(readUnpruned, read) : readUnpruned;
    }
    // The count covers every table in the job, so the staging table may add one.
    if (given != null && read > reach + 1L) {
      alerts.put(
          AlertKind.NOT_PRUNED,
          "The job %s read %s partitions, though its predicate admitted %s. The rows are right, but BigQuery did not prune."
              .formatted(job.jobId(), read, given.size()));
    }
  }

  /** Where a key's rows are, which the guess did not name. A certain key was never missed. */
  void located(KeyPlacement placement, List<Partition> places) {
    if (places.isEmpty()) {
      notFound(placement.certain() ? 0 : 1);
      return;
    }
    missed++;
    places.stream().distinct().forEach(at -> found.merge(at, 1, Integer::sum));
    if (placement.destination() != null && !places.contains(placement.destination())) {
      moved(placement.change().key());
    }
  }

  void notFound(int keys) {
    missed += keys;
    nowhere += keys;
  }

  /** Keys that were taken for not found, but were where the guess said, and right already. */
  void foundUnchanged(int keys) {
    notFound(-keys);
  }

  /** A change whose key has no row is quarantined if it has values but cannot make one. */
  void notInTarget(KeyPlacement placement) {
    if (placement.writes() && !placement.insertable()) {
      unwritable(
          placement.change(),
          "The table has no row with this key, and the change cannot make one: "
              + KeyPlacements.lacking(placement.change().row()).orElseThrow());
    }
  }

  /** The key index has so many entries for a key. Several are duplicates, or keys with one hash. */
  void indexed(int entries) {
    placedByIndex += entries > 0 ? 1 : 0;
    absentFromIndex += entries == 0 ? 1 : 0;
    sharedHashes |= entries > 1;
  }

  /** The target is changed in a way that the placements do not tell. */
  void indexOutdated() {
    indexOutdated = true;
  }

  /** Whether each of the batch's keys has at most one row, as far as anything shows. */
  boolean countsReliable() {
    return !plan.keysInDoubt() && !sharedHashes && !sawDuplicates();
  }

  void moved(Key key) {
    if (moved.add(key) && moved.size() == 1 && plan.stable()) {
      alerts.put(
          AlertKind.COLUMN_NOT_STABLE,
          "The partition column is declared stable, but a row changed partition. Lopper no longer relies on that. Turn 'stable' off, and check the table for duplicate keys.");
    }
  }

  void insertsNotNew(String evidence) {
    if (plan.trustInserts()) {
      alerts.put(
          AlertKind.INSERTS_NOT_NEW,
          evidence
              + " Lopper no longer trusts inserts to be new. Check the"
              + " table for duplicate keys. If its changes are pushed, send such ones as upserts, or"
              + " retry with an Idempotency-Key.");
    }
  }

  void duplicates() {
    alerts.put(
        AlertKind.DUPLICATE_KEYS,
        plan.target().name()
            + " holds more than one row for some key. Lopper changes every copy, for which a"
            + " merge scans all keys. Find and remove the duplicates.");
  }

  boolean sawDuplicates() {
    return alerts.containsKey(AlertKind.DUPLICATE_KEYS);
  }

  void unwritable(NetChange change, String reason) {
    unwritable(change, QuarantineCause.INCOMPLETE_ROW, reason);
  }

  void unwritable(NetChange change, QuarantineCause cause, String reason) {
    unwritable.put(change.key(), new Batch.Unwritable(change, cause, reason));
  }

  void unpruned(String why) {
    whyUnpruned = why;
  }

  /** Some statement affected fewer rows than were staged for it. */
  void rowsMissed() {
    rowsMissed = true;
  }

  boolean anyRowsMissed() {
    return rowsMissed;
  }

  /** The keys whose changes turned out not to be writable. */
  public Set<Key> unwritableKeys() {
    return unwritable.keySet();
  }

  public MergeOutcome outcome(Batch batch) {
    QuarantineUpdate quarantine = batch.settle(unwritable, plan.batchTime());
    PartitionSet guessed =
        parts.stream().map(BatchPart::named).reduce(PartitionSet.NONE, PartitionSet::union);
    Placement summary =
        new Placement(
            parts.stream().mapToInt(part -> part.placements().size()).sum(),
            parts.stream()
                .mapToInt(part -> part.count(placement -> placement.named().isEmpty()))
                .sum(),
            parts.stream().mapToInt(part -> part.count(MergeReport::uncertainUpsert)).sum(),
            parts.stream().mapToInt(part -> part.count(this::needsStoredRow)).sum(),
            parts.size(),
            partitioning,
            guessed,
            missed,
            found.entrySet().stream().map(this::describe).toList(),
            nowhere,
            moved.size(),
            guessed.union(PartitionSet.of(found.keySet())),
            quarantine.kept().size(),
            notes(),
            plan.indexVersion() == null
                ? null
                : new Placement.Indexed(placedByIndex, absentFromIndex));
    String reason =
        whyUnpruned == null && parts.isEmpty() ? "The changes left nothing to merge." : whyUnpruned;
    int partitions = (int) Math.max(filter.size(), readUnpruned);
    return new MergeOutcome(
        whyUnpruned == null,
        reason,
        partitions,
        summary,
        indexUpdate(),
        quarantine,
        batch.adjustments(unwritable.keySet()),
        Map.copyOf(alerts));
  }

  private @Nullable IndexUpdate indexUpdate() {
    return plan.indexVersion() == null || indexOutdated || rowsMissed || !countsReliable()
        ? null
        : IndexUpdate.of(plan, parts.stream().flatMap(part -> part.placements().stream()).toList());
  }

  private List<String> notes() {
    List<String> notes = new ArrayList<>(alerts.values());
    if (plan.keysInDoubt()) {
      notes.add("The target's keys were not known to be unique, so rows were looked up first.");
    }
    return List.copyOf(notes);
  }

  private Placement.Found describe(Map.Entry<Partition, Integer> hits) {
    return new Placement.Found(
        partitioning == null ? "" : partitioning.label(hits.getKey()), hits.getValue());
  }

  /** The key index spares a live view that read, unless the row may move or be revived. */
  private boolean needsStoredRow(KeyPlacement placement) {
    Row row = placement.change().row();
    boolean partial = placement.writes() && !row.values().stream().allMatch(Value::known);
    boolean mayMove =
        partitioning != null
            && !plan.settings().inKey(partitioning.asColumn())
            && placement.destination() != null;
    return partial && (mayMove || plan.indexVersion() == null || plan.holdsSoftDeletes());
  }

  private static boolean uncertainUpsert(KeyPlacement placement) {
    return !placement.certain() && KeyPlacements.certainIfStable(placement.change());
  }
}
