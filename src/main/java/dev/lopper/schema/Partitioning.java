package dev.lopper.schema;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How a table is cut into partitions: by a time unit or an integer range, never both. */
public record Partitioning(
    String column, Type type, @Nullable Granularity granularity, @Nullable IntegerRange range) {
  public static final String INGESTION_TIME = "_PARTITIONTIME";
  public static final int MAX_PER_TABLE = 10_000;
  public static final int MAX_MODIFIED_PER_JOB = 4_000;

  // BigQuery keeps values outside these years in __UNPARTITIONED__.
  private static final LocalDateTime FIRST = LocalDateTime.of(1960, 1, 1, 0, 0);
  private static final LocalDateTime END = LocalDateTime.of(2160, 1, 1, 0, 0);

  private static final DateTimeFormatter HOUR_ID =
      DateTimeFormatter.ofPattern("uuuuMMddHH", Locale.ROOT);

  /** Completes the ID of a year, a month or a day to that of its first hour. */
  private static final String FIRST_HOUR = "0000010100";

  public Partitioning {
    if ((granularity == null) == (range == null)) {
      throw new IllegalArgumentException("A partitioning has either a granularity or a range");
    }
  }

  public static Partitioning byTime(String column, Type type, Granularity granularity) {
    return new Partitioning(column, type, granularity, null);
  }

  public static Partitioning byRange(String column, IntegerRange range) {
    return new Partitioning(column, Type.INT64, null, range);
  }

  public boolean byIngestionTime() {
    return column.equals(INGESTION_TIME);
  }

  public Column asColumn() {
    return Column.of(column, type);
  }

  private Granularity unit() {
    return Objects.requireNonNull(granularity);
  }

  /** How many ordinary partitions there can be. */
  public int count() {
    return (int) (range != null ? range.count() : unit().unit().between(FIRST, END));
  }

  public PartitionSet all() {
    return new PartitionSet(List.of(new PartitionSet.Run(0, count())), true, true);
  }

  /** The partition of a value or NULL. */
  public Partition partitionOf(Value value) {
    if (!(value instanceof Value.Scalar scalar)) {
      return Partition.NULL;
    }
    if (range == null) {
      return partitionAt(Times.hourOf(scalar.text()));
    }
    long number = Long.parseLong(scalar.text());
    return number < range.start() || number >= range.end()
        ? Partition.UNPARTITIONED
        : new Partition((int) Long.divideUnsigned(number - range.start(), range.interval()));
  }

  /** The partition that INFORMATION_SCHEMA lists under an ID. */
  public Partition partitionWithId(String id) {
    if (id.startsWith("__")) {
      // Rows still in the streaming buffer are listed as __STREAMING_UNPARTITIONED__.
      return id.equals("__NULL__") ? Partition.NULL : Partition.UNPARTITIONED;
    }
    return range != null
        ? partitionOf(new Value.Scalar(id))
        : partitionAt(LocalDateTime.parse(id + FIRST_HOUR.substring(id.length()), HOUR_ID));
  }

  /** The time partition of an instant. */
  public Partition partitionAt(Instant instant) {
    return partitionAt(LocalDateTime.ofInstant(instant, ZoneOffset.UTC));
  }

  private Partition partitionAt(LocalDateTime moment) {
    return moment.isBefore(FIRST) || !moment.isBefore(END)
        ? Partition.UNPARTITIONED
        : new Partition((int) unit().unit().between(FIRST, moment));
  }

  /** The canonical text of the least value at an ordinal; {@link #count()} gives the end. */
  public String lowerBound(int ordinal) {
    if (range == null) {
      return Times.format(type, start(ordinal));
    }
    return Long.toString(
        ordinal >= count() ? range.end() : range.start() + ordinal * range.interval());
  }

  /** When the time partition at an ordinal begins, in UTC. */
  public LocalDateTime start(int ordinal) {
    return FIRST.plus(ordinal, unit().unit());
  }

  /** Expiry runs from the end of a partition's period. */
  public boolean expired(Partition partition, Duration expiry, Instant now) {
    return range == null
        && partition.ordinary()
        && !start(partition.ordinal() + 1).toInstant(ZoneOffset.UTC).plus(expiry).isAfter(now);
  }

  /** The partition's name for people, such as {@code 2026-05-20}. */
  public String label(Partition partition) {
    if (!partition.ordinary()) {
      return partition.equals(Partition.NULL) ? "__NULL__" : "__UNPARTITIONED__";
    }
    return range == null
        ? unit().label(start(partition.ordinal()))
        : lowerBound(partition.ordinal());
  }

  /** The set's runs for people, such as {@code 2026-05-20 to 2026-05-22}. */
  public List<String> labels(PartitionSet set) {
    List<String> labels = new ArrayList<>();
    for (PartitionSet.Run run : set.runs()) {
      String first = label(new Partition(run.from()));
      String last = label(new Partition(run.to() - 1));
      labels.add(first.equals(last) ? first : first + " to " + last);
    }
    for (Partition special : List.of(Partition.NULL, Partition.UNPARTITIONED)) {
      if (set.contains(special)) {
        labels.add(label(special));
      }
    }
    return labels;
  }

  @Override
  public String toString() {
    String by = byIngestionTime() ? "ingestion time (" + column + ")" : column;
    return range == null ? unit() + " on " + by : "by range on " + by + " (" + range + ")";
  }
}
