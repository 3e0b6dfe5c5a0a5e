package dev.lopper.operation.verify;

import dev.lopper.bigquery.ResultCells;
import dev.lopper.bigquery.sql.DuplicateSql;
import dev.lopper.change.Row;
import dev.lopper.operation.OperationContext;
import dev.lopper.operation.verify.Findings.DuplicateKey;
import dev.lopper.operation.verify.Findings.Duplicates;
import dev.lopper.schema.Column;
import dev.lopper.schema.MetadataColumns;
import dev.lopper.schema.Partition;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The step that finds a target's duplicate keys. */
final class DuplicateCheck {
  private DuplicateCheck() {}

  static Duplicates run(OperationContext work) {
    work.stage("Looking for duplicate keys", 0.02);
    return work.step("find-duplicates", Duplicates.class, () -> find(work));
  }

  private static Duplicates find(OperationContext work) {
    TableDefinition target = work.target().definition();
    List<String> key = work.table().settings().primaryKey();
    DuplicateSql sql = new DuplicateSql(target, key, MetadataColumns.NONE);
    List<Row> rows =
        work.query("find-duplicates", "VERIFY", sql.find(Findings.MAX_KEYS), sql.found());
    String partitioning = Objects.toString(target.partitioning(), null);
    if (rows.isEmpty()) {
      return new Duplicates(0, 0, partitioning, List.of());
    }
    long keys = number(rows.get(0), DuplicateSql.ALL_KEYS);
    return new Duplicates(
        keys,
        number(rows.get(0), DuplicateSql.ALL_COPIES) - keys,
        partitioning,
        rows.stream()
            .map(
                row ->
                    new DuplicateKey(
                        Findings.keyOf(row, key.size()),
                        number(row, DuplicateSql.COPIES),
                        labels(row, target.partitioning())))
            .toList());
  }

  private static List<String> labels(Row row, @Nullable Partitioning partitioning) {
    if (partitioning == null) {
      return List.of();
    }
    return Stream.of(DuplicateSql.FIRST_PARTITION, DuplicateSql.LAST_PARTITION)
        .map(column -> partitioning.label(new Partition((int) number(row, column))))
        .distinct()
        .toList();
  }

  private static long number(Row row, Column column) {
    return new ResultCells(row).number(column.name());
  }
}
