package dev.lopper.operation.verify;

import dev.lopper.change.Row;
import dev.lopper.operation.Words;
import dev.lopper.schema.Value;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a verification found. A part that was not asked for is null. */
@Schema(name = "VerificationFindings")
public record Findings(@Nullable Duplicates duplicates, @Nullable Comparison comparison) {
  /** Past this many keys a backfill is the better repair, so no more are listed. */
  static final int MOST_KEYS = 10_000;

  /** The keys that have several rows, the rows that are too many, and how the target was cut. */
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
   */
  public record Comparison(
      long sourceRows,
      long targetRows,
      List<PartitionCount> counts,
      long rowsCompared,
      List<Difference> differences,
      long keysInFlight,
      boolean complete) {

    public boolean differs() {
      return !differences.isEmpty()
          || counts.stream().anyMatch(count -> count.verdict() == Verdict.DIFFERS);
    }

    Comparison withKeysOf(Comparison earlier) {
      Map<List<String>, Difference> byKey = new LinkedHashMap<>();
      Stream.concat(differences.stream(), earlier.differences().stream())
          .forEach(difference -> byKey.putIfAbsent(difference.key(), difference));
      return new Comparison(
          sourceRows,
          targetRows,
          counts,
          rowsCompared,
          byKey.values().stream().limit(MOST_KEYS).toList(),
          keysInFlight,
          complete && (earlier.complete() || !earlier.differs()) && byKey.size() <= MOST_KEYS);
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
    DUPLICATED
  }

  /** The key at the start of a query's row, as text. */
  static List<String> keyOf(Row row, int parts) {
    return row.values().subList(0, parts).stream().map(Findings::text).toList();
  }

  private static String text(Value value) {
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
    return (duplicates == null || duplicates.keys() <= MOST_KEYS)
        && (comparison == null
            || (comparison.complete()
                && comparison.counts().stream().noneMatch(c -> c.verdict() == Verdict.DIFFERS)));
  }

  String summary() {
    List<String> sentences = new ArrayList<>();
    if (duplicates != null) {
      sentences.add(
          duplicates.keys() == 0
              ? "No key has more than one row."
              : "Found %s, with %s too many."
                  .formatted(
                      Words.count(duplicates.keys(), "duplicate key"),
                      Words.count(duplicates.extraRows(), "row")));
    }
    if (comparison != null) {
      sentences.add(comparisonSummary(comparison));
    }
    return String.join(" ", sentences);
  }

  static String comparisonSummary(Comparison comparison) {
    long differing = count(comparison, Verdict.DIFFERS);
    long unsettled = count(comparison, Verdict.UNSETTLED);
    String compared =
        "Counted every partition, and compared %s with the source: "
            .formatted(Words.count(comparison.rowsCompared(), "row"));
    List<String> found = new ArrayList<>();
    if (!comparison.differences().isEmpty()) {
      found.add(
          (comparison.complete() ? "" : "at least ")
              + Words.count(comparison.differences().size(), "wrong key"));
    }
    if (differing > 0) {
      found.add(Words.count(differing, "large partition") + " with the wrong count");
    }
    boolean inDoubt = unsettled > 0 || (!comparison.complete() && found.isEmpty());
    return compared
        + (found.isEmpty() ? "no differences" : String.join(", and ", found))
        + (inDoubt ? ". Changes in flight left some of it unsettled." : ".");
  }

  private static long count(Comparison comparison, Verdict verdict) {
    return comparison.counts().stream().filter(each -> each.verdict() == verdict).count();
  }
}
