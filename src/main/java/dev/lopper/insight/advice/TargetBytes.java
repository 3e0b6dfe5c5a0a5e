package dev.lopper.insight.advice;

import dev.lopper.bigquery.DryRun;
import dev.lopper.bigquery.Jobs;
import dev.lopper.bigquery.sql.ScanSql;
import dev.lopper.insight.FullScan;
import dev.lopper.insight.details.Inspection;
import dev.lopper.insight.details.RecentMerge;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.TableDefinition;
import java.util.List;

/**
 * What free dry runs say of a target.
 *
 * @param fullScan what a MERGE without a predicate reads, apart from what it changes
 * @param keys the size of the key and partition columns
 * @param touched the size of the partitions that recent merges touched; 0 if it is unknown
 */
record TargetBytes(long fullScan, long keys, long touched) {
  /** More would make a long statement, and are better judged by the average partition anyway. */
  private static final int MAX_RUNS = 200;

  static TargetBytes measure(Inspection inspection, List<RecentMerge> merges) {
    LiveTable live = inspection.live();
    TableDefinition target = live.definition();
    List<String> key = inspection.table().settings().primaryKey();
    if (merges.isEmpty()) {
      return new TargetBytes(live.bytes(), 0, 0);
    }
    Jobs jobs = inspection.client().jobs();
    PartitionSet touched =
        merges.stream()
            .map(merge -> merge.placement().touched())
            .reduce(PartitionSet.NONE, PartitionSet::union);
    boolean worthAsking =
        target.partitioning() != null && !touched.empty() && touched.runs().size() <= MAX_RUNS;
    DryRun keys =
        jobs.estimate(
            target.partitioning() == null
                ? ScanSql.of(target, key, null)
                : ScanSql.keys(target, key, null));
    return new TargetBytes(
        FullScan.bytes(inspection.client(), live, key),
        keys.hidden()
            ? live.bytes() * (key.size() + 1) / (target.columns().size() + 1)
            : keys.bytes(),
        worthAsking ? jobs.dryRun(ScanSql.allColumns(target, touched)) : 0);
  }
}
