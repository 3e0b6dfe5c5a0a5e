package dev.lopper.operation.verify;

import dev.lopper.schema.Partition;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.Value;
import dev.lopper.support.RefusedException;
import dev.lopper.support.Texts;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads partitions as {@link Partitioning#labels} writes them, or as any period of time. */
final class ChosenPartitions {
  private static final String FIELD = "partitions";
  static final String ALL = "all";
  private static final String FIRST_MOMENT = "0000-01-01T00:00";

  private ChosenPartitions() {}

  /** An unpartitioned table is all NULL partition. */
  static PartitionSet all(@Nullable Partitioning partitioning) {
    return partitioning == null ? only(Partition.NULL) : partitioning.all();
  }

  static PartitionSet read(List<@Nullable String> labels, @Nullable Partitioning partitioning) {
    PartitionSet chosen = PartitionSet.NONE;
    for (String given : labels) {
      String label = Texts.orEmpty(given);
      if (label.equalsIgnoreCase(ALL)) {
        chosen = all(partitioning);
      } else if (partitioning == null && !label.isEmpty()) {
        throw RefusedException.invalid(
            FIELD, "No column partitions this table, so choose 'all' or none.");
      } else if (partitioning != null && !label.isEmpty()) {
        chosen = chosen.union(read(label, partitioning));
      }
    }
    return chosen;
  }

  private static PartitionSet read(String label, Partitioning partitioning) {
    for (Partition special : List.of(Partition.NULL, Partition.UNPARTITIONED)) {
      if (label.equalsIgnoreCase(partitioning.label(special))) {
        return only(special);
      }
    }
    String[] ends = label.split("\\s+to\\s+", 2);
    try {
      Partition first = partition(ends[0], false, partitioning);
      Partition last = partition(ends[ends.length - 1], true, partitioning);
      if (first.ordinary() && first.compareTo(last) <= 0) {
        return PartitionSet.between(first.ordinal(), last.ordinal() + 1);
      }
    } catch (NumberFormatException | DateTimeParseException unreadable) {
      // Refused below.
    }
    String example = partitioning.range() == null ? "2026-05-20" : partitioning.lowerBound(0);
    throw RefusedException.invalid(
        FIELD,
        "'%s' names no partition. Write one like %s, a run like 'A to B', __NULL__, __UNPARTITIONED__ or all."
            .formatted(label, example));
  }

  private static Partition partition(String text, boolean atItsEnd, Partitioning partitioning) {
    if (partitioning.range() != null) {
      return partitioning.partitionOf(new Value.Scalar(text));
    }
    if (!List.of(4, 7, 10, 13).contains(text.length()) && text.length() < FIRST_MOMENT.length()) {
      throw new DateTimeParseException("It ends within a field", text, text.length());
    }
    String rest = FIRST_MOMENT.substring(Math.min(text.length(), FIRST_MOMENT.length()));
    LocalDateTime start = LocalDateTime.parse(text.replace(' ', 'T') + rest);
    LocalDateTime moment =
        !atItsEnd
            ? start
            : switch (text.length()) {
              case 4 -> start.plusYears(1).minusSeconds(1);
              case 7 -> start.plusMonths(1).minusSeconds(1);
              case 10 -> start.plusDays(1).minusSeconds(1);
              default -> start;
            };
    return partitioning.partitionAt(moment.toInstant(ZoneOffset.UTC));
  }

  private static PartitionSet only(Partition partition) {
    return PartitionSet.of(List.of(partition));
  }
}
