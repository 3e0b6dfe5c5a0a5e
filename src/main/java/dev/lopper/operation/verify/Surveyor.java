package dev.lopper.operation.verify;

import dev.lopper.bigquery.Digest;
import dev.lopper.bigquery.PartitionCounts;
import dev.lopper.bigquery.ResultCells;
import dev.lopper.bigquery.sql.CountSql;
import dev.lopper.bigquery.sql.DigestSql;
import dev.lopper.change.Row;
import dev.lopper.operation.OperationContext;
import dev.lopper.operation.fill.SourceCopy;
import dev.lopper.run.RunInterruptedException;
import dev.lopper.schema.Partition;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.source.Connectors;
import dev.lopper.source.SourceRows;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Takes a comparison's first pass, which counts or digests every partition on both sides. */
@Component
class Surveyor {
  /** Where the progress bar stands once the source has been digested. */
  static final double DIGESTED = 0.6;

  private static final int ROWS_BETWEEN_REPORTS = 20_000;

  /** By the ordinal of their partition. */
  record TargetDigests(Map<Integer, Digest> partitions, long softDeletedRows) {}

  private final Connectors connectors;
  private final SourceCopy copies;

  Surveyor(Connectors connectors, SourceCopy copies) {
    this.connectors = connectors;
    this.copies = copies;
  }

  Survey count(OperationContext work, TableDefinition target, @Nullable Partitioning by) {
    work.stage("Counting the target's rows", 0.1);
    PartitionCounts inTarget =
        work.count(
            "count-target", () -> CountSql.alive(target, work.table().settings().metadata(), by));
    work.stage("Counting the source's rows", 0.15);
    PartitionCounts inSource =
        work.step("count-source", PartitionCounts.class, () -> countSource(work, by));
    Instant now = expiryTime(work);
    PartitionCounts live = unexpired(inSource, target, now);
    return new Survey(
        live, unexpired(inTarget, target, now), null, inSource.total() - live.total(), null, 0);
  }

  Survey digest(OperationContext work, TableDefinition target, ComparedColumns columns) {
    work.stage("Digesting the target's rows", 0.1);
    TargetDigests inTarget =
        work.step("digest-target", TargetDigests.class, () -> digestTarget(work, target, columns));
    Instant now = expiryTime(work);
    PartitionCounts targetCounts = unexpired(counts(inTarget.partitions()), target, now);

    SourceCopy.Progress progress = new SourceCopy.Progress(0.15, DIGESTED, targetCounts.total());
    SourceDigests inSource =
        work.repeat(
            "digest-source",
            SourceDigests.class,
            SourceDigests.NONE,
            SourceDigests::finished,
            soFar -> {
              List<String> key = work.table().settings().primaryKey();
              return nextChunk(
                  work, soFar, new SourceDigester(soFar, target, columns, key, now), progress);
            });
    Set<Partition> equal =
        inSource.partitions().entrySet().stream()
            .filter(each -> each.getValue().equals(inTarget.partitions().get(each.getKey())))
            .map(each -> new Partition(each.getKey()))
            .collect(Collectors.toSet());
    return new Survey(
        counts(inSource.partitions()),
        targetCounts,
        equal,
        inSource.expiredRows(),
        inTarget.softDeletedRows(),
        inSource.unplacedRows());
  }

  // Taken after the target was read, so that whatever had expired there is left out of both sides.
  private static Instant expiryTime(OperationContext work) {
    return work.step("expiry-time", Instant.class, work::now);
  }

  private PartitionCounts countSource(OperationContext work, @Nullable Partitioning by) {
    Map<Integer, Long> rows = new TreeMap<>();
    connectors.rows(work.table()).countRows(by).forEach((p, count) -> rows.put(p.ordinal(), count));
    return new PartitionCounts(rows);
  }

  private static TargetDigests digestTarget(
      OperationContext work, TableDefinition target, ComparedColumns columns) {
    work.requireFullAccess(columns.shared());
    String sql = columns.digestSql(target, work.table().settings());
    Map<Integer, Digest> partitions = new TreeMap<>();
    long softDeleted = 0;
    for (Row row : work.query("digest-target", "DIGEST", sql, DigestSql.RESULT)) {
      ResultCells cells = new ResultCells(row);
      softDeleted += cells.number("deleted");
      Digest digest = Digest.of(cells);
      if (digest.rows() > 0) {
        partitions.put((int) cells.number("ordinal"), digest);
      }
    }
    return new TargetDigests(partitions, softDeleted);
  }

  /** Each chunk is a short snapshot of a range of keys, so no key is read twice. */
  private SourceDigests nextChunk(
      OperationContext work,
      SourceDigests soFar,
      SourceDigester digester,
      SourceCopy.Progress progress) {
    long read = soFar.rowsRead();
    work.report(progress.words(read), progress.at(read));
    SourceRows source = connectors.rows(work.table());
    String through = source.chunkEnd(soFar.cursor(), copies.chunkRows(read), null);
    try (SourceRows.Reading rows = source.read(soFar.cursor(), through, null)) {
      if (!digester.fills(rows.columns())) {
        throw RunInterruptedException.startOver("A column of the source was dropped or renamed.");
      }
      while (rows.hasNext()) {
        digester.add(rows.next());
        if (++read % ROWS_BETWEEN_REPORTS == 0) {
          work.report(progress.words(read), progress.at(read));
        }
      }
    }
    work.stage(progress.words(read), progress.at(read));
    return digester.through(through);
  }

  private static PartitionCounts counts(Map<Integer, Digest> digests) {
    Map<Integer, Long> rows = new TreeMap<>();
    digests.forEach((ordinal, digest) -> rows.put(ordinal, digest.rows()));
    return new PartitionCounts(rows);
  }

  private static PartitionCounts unexpired(
      PartitionCounts counts, TableDefinition target, Instant now) {
    Map<Integer, Long> rows = new TreeMap<>(counts.rows());
    rows.keySet().removeIf(ordinal -> target.expired(new Partition(ordinal), now));
    return new PartitionCounts(rows);
  }
}
