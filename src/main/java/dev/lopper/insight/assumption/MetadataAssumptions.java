package dev.lopper.insight.assumption;

import dev.lopper.bigquery.JobCommit;
import dev.lopper.bigquery.ResultCells;
import dev.lopper.bigquery.sql.InformationSchemaSql;
import dev.lopper.change.Row;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.Value;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the key index, and the noticing of other writers, expect of a table's metadata. */
final class MetadataAssumptions {
  private static final String CREATE = "CREATE TABLE $T (k INT64, p DATE, v INT64) PARTITION BY p";
  private static final String INSERT =
      "INSERT INTO $T (k, p, v) VALUES (1, '2026-01-01', 0), (2, '2026-01-02', 0), (3, '2026-01-02', 0)";
  private static final String UPDATE =
      "MERGE $T AS t USING (SELECT 1 AS k) AS s ON t.k = s.k WHEN MATCHED THEN UPDATE SET v = 1";
  private static final String DELETE = "DELETE FROM $T WHERE k = 3";
  private static final String UPDATED = "20260101";
  private static final String SHRUNK = "20260102";

  private record Listed(long rows, Instant modifiedAt) {}

  private MetadataAssumptions() {}

  static List<Assumption> all() {
    return List.of(
        new Assumption(
            "table_shows_writes",
            "tables.get shows each write at once, with a time between the job's start and end",
            "The key index catches up more often, and a backfill after a gap asks before it deletes.",
            4,
            MetadataAssumptions::tableShowsWrites),
        new Assumption(
            "table_time_is_stable",
            "A table's time of modification stays as it is until the next write",
            "The key index reads all keys again, and a backfill after a gap asks before it deletes.",
            3,
            MetadataAssumptions::timeIsStable),
        new Assumption(
            "partitions_show_writes",
            "INFORMATION_SCHEMA.PARTITIONS shows each write at once, by a partition's time or row count",
            "Catching the key index up may read all keys, or miss another writer's key.",
            6,
            MetadataAssumptions::partitionsShowWrites));
  }

  private static Observation tableShowsWrites(Probe probe) {
    probe.run(CREATE);
    probe.metadata();
    List<String> faults = new ArrayList<>();
    faultAfter(probe, "an insert", INSERT, 3).ifPresent(faults::add);
    faultAfter(probe, "an update", UPDATE, 3).ifPresent(faults::add);
    faultAfter(probe, "a delete", DELETE, 2).ifPresent(faults::add);
    return verdict(faults, "showed an insert, an update and a delete");
  }

  private static Optional<String> faultAfter(Probe probe, String write, String sql, long rows) {
    JobCommit job = write(probe, sql);
    LiveTable table = probe.metadata();
    Instant time = timeOf(table);
    if (table.rows() == rows && !time.isBefore(job.start()) && !time.isAfter(job.end())) {
      return Optional.empty();
    }
    return Optional.of(
        "after %s, %s rows for %s, and a time %s ms into a job of %s ms"
            .formatted(
                write,
                table.rows(),
                rows,
                Duration.between(job.start(), time).toMillis(),
                Duration.between(job.start(), job.end()).toMillis()));
  }

  private static Observation timeIsStable(Probe probe) {
    probe.run(CREATE);
    write(probe, INSERT);
    Instant first = timeOf(probe.metadata());
    probe.run("SELECT SUM(k) FROM $T");
    Instant later = timeOf(probe.metadata());
    return Observation.of(
        later.equals(first),
        "moved by %s ms across a query".formatted(Duration.between(first, later).toMillis()));
  }

  private static Observation partitionsShowWrites(Probe probe) {
    probe.run(CREATE);
    JobCommit insert = write(probe, INSERT);
    List<String> faults = new ArrayList<>();
    if (!shows(list(probe).get(SHRUNK), 2, insert.start())) {
      faults.add("an insert did not show");
    }
    JobCommit update = write(probe, UPDATE);
    write(probe, DELETE);
    Map<String, Listed> listed = list(probe);
    if (!shows(listed.get(UPDATED), 1, update.start())) {
      faults.add("an update did not move its partition's time");
    }
    // Google says that a delete may not move the time.
    if (!shows(listed.get(SHRUNK), 1, insert.start())) {
      faults.add("a delete did not change its partition's row count");
    }
    Instant tableTime = timeOf(probe.metadata());
    if (listed.values().stream().anyMatch(partition -> partition.modifiedAt().isAfter(tableTime))) {
      faults.add("a partition's time was later than the table's");
    }
    return verdict(faults, "showed an insert, an update and a delete");
  }

  private static boolean shows(@Nullable Listed partition, long rows, Instant since) {
    return partition != null && partition.rows() == rows && !partition.modifiedAt().isBefore(since);
  }

  private static Map<String, Listed> list(Probe probe) {
    Map<String, Listed> partitions = new HashMap<>();
    for (Row row :
        probe.query(
            InformationSchemaSql.partitions(probe.table()),
            InformationSchemaSql.PARTITION_COLUMNS)) {
      ResultCells cells = new ResultCells(row);
      Instant time =
          row.get("last_modified_time") instanceof Value.Scalar scalar
              ? Instant.parse(scalar.text())
              : Instant.EPOCH;
      partitions.put(cells.text("partition_id"), new Listed(cells.number("total_rows"), time));
    }
    return partitions;
  }

  private static JobCommit write(Probe probe, String sql) {
    JobCommit commit = probe.run(sql).commit();
    if (commit == null) {
      throw Probe.undecided("a write reported no rows or no times");
    }
    return commit;
  }

  private static Instant timeOf(LiveTable table) {
    Instant time = table.modifiedAt();
    if (time == null) {
      throw Probe.undecided("tables.get gave no time of modification");
    }
    return time;
  }

  private static Observation verdict(List<String> faults, String otherwise) {
    return Observation.of(
        faults.isEmpty(), faults.isEmpty() ? otherwise : String.join("; ", faults));
  }
}
