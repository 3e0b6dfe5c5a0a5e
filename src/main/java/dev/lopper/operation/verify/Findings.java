package dev.lopper.operation.verify;

import dev.lopper.change.Row;
import dev.lopper.schema.Value;
import dev.lopper.table.TargetOnlyRows;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a verification found. A part that was not asked for is null. */
@Schema(name = "VerificationFindings")
public record Findings(@Nullable Duplicates duplicates, @Nullable Comparison comparison) {
  /** Past this many keys a backfill is the better repair, so no more are listed. */
  static final int MAX_KEYS = 10_000;

  static final Findings NOTHING = new Findings(null, null);

  /**
   * The keys that have several rows, the rows that are too many, and how the target was
   * partitioned.
   */
  public record Duplicates(
      long keys, long extraRows, @Nullable String partitioning, List<DuplicateKey> listed) {}

  /** {@code partitions} are the first and the last that hold one of its rows. */
  public record DuplicateKey(List<String> key, long rows, List<String> partitions) {}

  /**
   * The target beside its source.
   *
   * @param counts the partitions whose counts are not equal
   * @param keysInFlight the keys that differ only while their changes wait to be merged
   * @param complete whether {@code differences} lists every key that was found to differ
   * @param rowsNotFitting the source's rows in the compared partitions that the target cannot store
   * @param coverage null in the findings of release 0.1.0
   */
  public record Comparison(
      long sourceRows,
      long targetRows,
      List<PartitionCount> counts,
      long rowsCompared,
      List<Difference> differences,
      long keysInFlight,
      boolean complete,
      long rowsNotFitting,
      @Nullable Coverage coverage) {

    /** How many of the listed keys have each fault. */
    public Map<Fault, Long> faults() {
      return differences.stream()
          .collect(Collectors.groupingBy(Difference::fault, TreeMap::new, Collectors.counting()));
    }

    long count(Fault fault) {
      return faults().getOrDefault(fault, 0L);
    }

    long count(Verdict verdict) {
      return counts.stream().filter(each -> each.verdict() == verdict).count();
    }

    /** Whether changes in flight kept it from judging some of what it counted or read. */
    boolean unsettled() {
      return count(Verdict.UNSETTLED) > 0 || (!complete && differences.isEmpty());
    }

    private boolean coversAll() {
      return coverage == null ? rowsCompared >= sourceRows : coverage.whole();
    }

    /** The rows whose keys do not fit either, and so cannot be listed. */
    private long unlistedRows() {
      return Math.max(0, rowsNotFitting - count(Fault.DOES_NOT_FIT));
    }

    /** What still differs once a repair has left only these keys as they were. */
    Comparison leaving(List<Difference> left) {
      return new Comparison(
          sourceRows, targetRows, List.of(), rowsCompared, left, 0, true, unlistedRows(), coverage);
    }

    private Comparison listing(List<Difference> listed, boolean all, long notFitting) {
      return new Comparison(
          sourceRows,
          targetRows,
          counts,
          rowsCompared,
          listed,
          keysInFlight,
          all,
          notFitting,
          coverage);
    }

    public boolean differs() {
      return !differences.isEmpty()
          || rowsNotFitting > 0
          || counts.stream().anyMatch(count -> count.verdict() == Verdict.DIFFERS);
    }

    Comparison withKeysOf(Comparison earlier) {
      Map<List<String>, Difference> byKey = new LinkedHashMap<>();
      Stream.concat(differences.stream(), earlier.differences().stream())
          .forEach(difference -> byKey.putIfAbsent(difference.key(), difference));
      return listing(
          byKey.values().stream().limit(MAX_KEYS).toList(),
          complete && (earlier.complete() || !earlier.differs()) && byKey.size() <= MAX_KEYS,
          Math.max(rowsNotFitting, earlier.unlistedRows()));
    }
  }

  /** One partition's rows in each. */
  public record PartitionCount(String partition, long source, long target, Verdict verdict) {}

  /** What an unequal count means. */
  public enum Verdict {
    /** Its rows were compared, so whatever is not in flight is among the differences. */
    ROWS_COMPARED,
    /** It was too large to compare unasked, and changes in flight cannot explain the gap. */
    DIFFERS,
    /** It was too large to compare unasked, and changes in flight could explain the gap. */
    UNSETTLED
  }

  /** One key that differs, and for {@link Fault#DIFFERENT} the columns in which it does. */
  public record Difference(List<String> key, Fault fault, List<String> columns) {}

  /** What is wrong with a key in the compared partitions of the target. */
  public enum Fault {
    MISSING,
    EXTRA,
    DIFFERENT,
    DUPLICATED,
    /** The target cannot store the source's row. */
    DOES_NOT_FIT
  }

  /** The key at the start of a query's row, as text. */
  static List<String> keyOf(Row row, int parts) {
    return row.values().subList(0, parts).stream().map(Findings::text).toList();
  }

  static String text(Value value) {
    if (value instanceof Value.Items struct) {
      return struct.items().stream().map(Findings::text).toList().toString();
    }
    return value instanceof Value.Scalar scalar ? scalar.text() : "NULL";
  }

  public boolean needRepair() {
    return (duplicates != null && duplicates.keys() > 0)
        || (comparison != null && comparison.differs());
  }

  /** Whether every key that needs repair is known. */
  boolean repairableByKey() {
    return (duplicates == null || duplicates.keys() <= MAX_KEYS)
        && (comparison == null
            || (comparison.complete()
                && comparison.counts().stream().noneMatch(c -> c.verdict() == Verdict.DIFFERS)));
  }

  /** Whether a repair has anything to change, so that an unattended one is worth its price. */
  boolean worthRepairing(TargetOnlyRows choice) {
    boolean deleting = choice == TargetOnlyRows.DELETE;
    if (duplicates != null && duplicates.keys() > 0) {
      return true;
    }
    return comparison != null
        && (comparison.faults().keySet().stream()
                .anyMatch(fault -> fault == Fault.EXTRA ? deleting : fault != Fault.DOES_NOT_FIT)
            || comparison.counts().stream()
                .filter(count -> count.verdict() == Verdict.DIFFERS)
                .anyMatch(count -> deleting || count.source() > count.target()));
  }

  /** Whether a comparison, if there was one, left out no value that the target should hold. */
  public boolean conclusive() {
    return comparison == null
        || (comparison.coversAll() && comparison.keysInFlight() == 0 && !comparison.unsettled());
  }

  /** The counts and causes alone, for good, so that no repair can go by its keys. */
  Findings withKeysForgotten() {
    Findings bare = withoutKeys();
    Comparison left = bare.comparison();
    return left == null || left.differences().isEmpty()
        ? bare
        : new Findings(
            bare.duplicates(), left.listing(left.differences(), false, left.rowsNotFitting()));
  }

  /** The counts and causes alone, for those who may not read row data. */
  Findings withoutKeys() {
    return new Findings(
        duplicates == null
            ? null
            : new Duplicates(
                duplicates.keys(), duplicates.extraRows(), duplicates.partitioning(), List.of()),
        comparison == null
            ? null
            : comparison.listing(
                comparison.differences().stream()
                    .map(each -> new Difference(List.of(), each.fault(), each.columns()))
                    .toList(),
                comparison.complete(),
                comparison.rowsNotFitting()));
  }
}
