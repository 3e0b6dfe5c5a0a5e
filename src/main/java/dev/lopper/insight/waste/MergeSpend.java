package dev.lopper.insight.waste;

import dev.lopper.bigquery.ResultCells;
import dev.lopper.change.Row;
import java.util.List;

/**
 * What INFORMATION_SCHEMA.JOBS says of the MERGE statements into one table.
 *
 * @param hiddenMerges for how many row-level security hides the bytes
 * @param modifiedPartitions the sum over all of them
 * @param latestBytes what each of the latest processed
 */
record MergeSpend(
    String dataset,
    String table,
    long merges,
    long lopperMerges,
    long hiddenMerges,
    long bytesBilled,
    long slotMillis,
    long modifiedPartitions,
    List<Long> latestBytes) {

  static MergeSpend of(Row row) {
    ResultCells cells = new ResultCells(row);
    return new MergeSpend(
        cells.text("dataset_id"),
        cells.text("table_id"),
        cells.number("merges"),
        cells.number("lopper_merges"),
        cells.number("hidden_merges"),
        cells.number("bytes_billed"),
        cells.number("slot_millis"),
        cells.number("modified_partitions"),
        cells.numbers("latest_bytes"));
  }
}
