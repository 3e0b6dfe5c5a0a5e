package dev.lopper.operation.verify;

import dev.lopper.bigquery.Digest;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The digests of a source's rows up to a cursor, by the ordinal of their partition.
 *
 * @param unplacedRows those whose partition value does not fit the target
 */
record SourceDigests(
    @Nullable String cursor,
    boolean finished,
    Map<Integer, Digest> partitions,
    long expiredRows,
    long unplacedRows) {
  static final SourceDigests NONE = new SourceDigests(null, false, Map.of(), 0, 0);

  long rowsRead() {
    return expiredRows + partitions.values().stream().mapToLong(Digest::rows).sum();
  }
}
