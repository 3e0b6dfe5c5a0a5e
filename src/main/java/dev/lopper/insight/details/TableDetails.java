package dev.lopper.insight.details;

import dev.lopper.bigquery.Quote;
import dev.lopper.bigquery.sql.InformationSchemaSql;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.Partition;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A target as BigQuery describes it now, with its partitions as last read.
 *
 * @param recentMerges how many merges {@code partitions} counts over
 * @param sizesReadAt null if they have not been read
 * @param partitions __UNPARTITIONED__ and __NULL__, then each that has rows or was touched
 * @param refresh what reading the sizes would cost; null if the table is not partitioned
 */
public record TableDetails(
    String target,
    boolean modelled,
    Instant createdAt,
    long rows,
    long bytes,
    long partitionCount,
    @Nullable Partitioning partitioning,
    List<String> clustering,
    @Schema(type = "string") @Nullable Duration partitionExpiry,
    boolean requirePartitionFilter,
    List<ColumnFacts> columns,
    int recentMerges,
    @Nullable Instant sizesReadAt,
    List<PartitionFacts> partitions,
    @Nullable Quote refresh) {

  public record ColumnFacts(String name, String type, boolean required) {}

  /**
   * One partition.
   *
   * @param bytes null if the partition's size has not been read
   * @param merges how many of the recent merges touched it
   */
  public record PartitionFacts(
      String partition, @Nullable Long rows, @Nullable Long bytes, int merges) {
    /** Whether it is __NULL__ or __UNPARTITIONED__. */
    public boolean special() {
      return partition.startsWith("__");
    }
  }

  private static final int RECENT_MERGES = 100;

  /** Asks for a dry run, to price the refresh. */
  public static TableDetails of(Inspection inspection) {
    LiveTable live = inspection.live();
    TableDefinition definition = live.definition();
    Partitioning partitioning = definition.partitioning();
    PartitionSizes sizes = inspection.sizes();
    List<RecentMerge> merges = inspection.merges().stream().limit(RECENT_MERGES).toList();
    return new TableDetails(
        definition.name().toString(),
        inspection.client().destination().modelled(),
        live.createdAt(),
        live.rows(),
        live.bytes(),
        live.partitions(),
        partitioning,
        definition.clustering(),
        definition.partitionExpiry(),
        definition.requirePartitionFilter(),
        definition.columns().stream()
            .map(column -> new ColumnFacts(column.name(), column.typeName(), column.required()))
            .toList(),
        merges.size(),
        sizes == null ? null : sizes.takenAt(),
        partitioning == null ? List.of() : partitions(partitioning, sizes, merges),
        partitioning == null
            ? null
            : Quote.of(inspection.client(), InformationSchemaSql.partitions(definition.name()), 1));
  }

  private static List<PartitionFacts> partitions(
      Partitioning partitioning, @Nullable PartitionSizes sizes, List<RecentMerge> merges) {
    Map<Partition, Integer> touches = new HashMap<>();
    merges.forEach(merge -> merge.touched().forEach(each -> touches.merge(each, 1, Integer::sum)));
    SortedSet<Partition> all = new TreeSet<>(List.of(Partition.NULL, Partition.UNPARTITIONED));
    Map<Partition, PartitionSizes.Size> read = new HashMap<>();
    if (sizes != null) {
      all.forEach(special -> read.put(special, new PartitionSizes.Size(special, 0, 0)));
      sizes.sizes().forEach(size -> read.put(size.partition(), size));
    }
    all.addAll(read.keySet());
    all.addAll(touches.keySet());
    return all.stream()
        .map(
            partition -> {
              PartitionSizes.Size size = read.get(partition);
              return new PartitionFacts(
                  partitioning.label(partition),
                  size == null ? null : size.rows(),
                  size == null ? null : size.bytes(),
                  touches.getOrDefault(partition, 0));
            })
        .toList();
  }
}
