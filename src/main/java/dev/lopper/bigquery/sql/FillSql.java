package dev.lopper.bigquery.sql;

import dev.lopper.change.Deletes;
import dev.lopper.schema.Column;
import dev.lopper.schema.PartitionSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The statements that make a target's rows those of a staging table. Each writes only to the given
 * partitions, and null means all of them.
 */
public final class FillSql {
  private final StagedJoin join;
  private final AliasedTable target;
  private final AliasedTable staged;
  private final SoftDeleteSql softDeletes;
  private final boolean soft;

  public FillSql(StagedJoin join, Deletes deletes) {
    this.join = join;
    this.target = join.inTarget();
    this.staged = join.inStaging();
    this.softDeletes = target.softDeletes();
    this.soft = deletes == Deletes.SOFT;
  }

  /** Gives {@link CountSql#RESULT} for the staging table's rows. */
  public String countStaged() {
    return CountSql.grouped(
        staged, join.stagedRows() + AliasedTable.where(Stream.of(join.present())));
  }

  /** Gives the same for the target's rows that have a key in the staging table. */
  public String countMatches() {
    return CountSql.grouped(target, matches(Optional.empty()));
  }

  /** Gives the same for those of them that belong in another partition. */
  public String countLeaving() {
    return CountSql.grouped(target, matches(Optional.of(misplaced())));
  }

  /** Counts the same rows by the partitions that they belong in. */
  public String countArriving() {
    return CountSql.grouped(staged, matches(Optional.of(misplaced())));
  }

  /**
   * Gives {@link CountSql#RESULT} for the staging table's rows that the target does not have as
   * they are, and for its marks of absence whose keys have a row.
   */
  public String countUnwritten(@Nullable PartitionSet partitions) {
    String stored = target.column(join.key().get(0));
    List<String> faults = new ArrayList<>(List.of(stored + " IS NULL"));
    join.valueColumns().forEach(column -> faults.add(join.differs(column)));
    String unwritten = "(" + String.join("\n  OR ", faults) + ")";
    return CountSql.grouped(
        staged,
        "%s\nLEFT JOIN (SELECT %s FROM %s) AS %s ON %s\nWHERE %s"
            .formatted(
                join.stagedRows(),
                target.columns(join.columns().stream().map(Column::name).toList()),
                target.scanAlive(partitions),
                target.alias(),
                join.keysMatch(),
                join.present()
                    .map(row -> "IF(%s, %s, %s IS NOT NULL)".formatted(row, unwritten, stored))
                    .orElse(unwritten)));
  }

  /** Gives some columns of the target's live rows that have a key in the staging table. */
  public String readMatches(List<Column> columns) {
    return "SELECT %s\nFROM %s"
        .formatted(
            target.columns(columns.stream().map(Column::name).toList()),
            matches(softDeletes.alive()));
  }

  /** For an empty target, of which it reads nothing. */
  public String insert(@Nullable PartitionSet partitions) {
    return "INSERT INTO %s %s\nSELECT %s\nFROM %s%s"
        .formatted(
            Sql.name(join.target().name()),
            names(),
            String.join(", ", values()),
            join.stagedRows(),
            AliasedTable.where(Stream.of(staged.filter(partitions), join.present())));
  }

  /**
   * Updates the rows that differ, and inserts those that are missing. Unless it is {@code alone} in
   * covering every partition that holds or should hold one of the keys, {@link #move} comes first.
   */
  public String upsert(@Nullable PartitionSet partitions, boolean alone) {
    StringBuilder sql = new StringBuilder(head(partitions));
    if (join.present().isPresent()) {
      String absent = join.inStaging(Staging.ABSENT);
      sql.append("\nWHEN MATCHED AND ")
          .append(soft ? absent + AliasedTable.and(softDeletes.alive()) : absent)
          .append(soft ? " THEN UPDATE SET " + softDeletes.mark(Sql.NOW, null) : " THEN DELETE");
    }
    Optional<String> belongs = staged.filter(partitions);
    sql.append(updateClause(Optional.empty()));
    boolean matchedEverywhere = partitions == null || join.target().partitioning() == null;
    if (belongs.isPresent() || matchedEverywhere) {
      sql.append(
          insertClause(
              AliasedTable.and(belongs) + (alone ? "" : AliasedTable.and(sentPartition()))));
    }
    return sql.toString();
  }

  /** Updates the rows in some partitions that belong in some others. */
  public String move(PartitionSet from, PartitionSet to) {
    return head(from)
        + updateClause(Optional.of(misplaced() + AliasedTable.and(staged.filter(to))));
  }

  /** Whether {@link #insertAbsent} must follow the upserts of some partitions. */
  public boolean leavesInserts(boolean alone) {
    return !join.rowsNamePartition() || (!alone && sentPartition().isPresent());
  }

  /** Inserts the rows that do not say which partition they belong in. */
  public String insertAbsent() {
    return head(null) + insertClause("");
  }

  private String updateClause(Optional<String> condition) {
    List<String> differences = new ArrayList<>();
    List<String> assignments = new ArrayList<>();
    for (Column column : join.valueColumns()) {
      differences.add(join.differs(column));
      assignments.add(Sql.name(column.name()) + " = " + join.updatedValue(column));
    }
    if (softDeletes.hasColumn()) {
      differences.add(softDeletes.marked());
      assignments.add(SoftDeleteSql.assign(SoftDeleteSql.NOT_DELETED));
    }
    // A MERGE needs a clause, even in a table that is all key.
    if (assignments.isEmpty()) {
      String part = join.key().get(0);
      differences.add("FALSE");
      assignments.add(Sql.name(part) + " = " + join.stagedColumn(part));
    }
    assignments.addAll(Sql.assignments(metadataValues()));
    return "\nWHEN MATCHED%s%s AND (%s) THEN UPDATE SET\n  %s"
        .formatted(
            AliasedTable.and(join.present()),
            AliasedTable.and(condition),
            String.join("\n  OR ", differences),
            String.join(",\n  ", assignments));
  }

  private String matches(Optional<String> condition) {
    return "%s\nJOIN %s ON %s%s"
        .formatted(
            target.from(),
            join.stagedRows(),
            join.keysMatch(),
            AliasedTable.where(Stream.of(target.filter(null), condition)));
  }

  private String misplaced() {
    return "%s != %s%s%s"
        .formatted(
            target.ordinal(),
            staged.ordinal(),
            AliasedTable.and(join.present()),
            AliasedTable.and(sentPartition()));
  }

  /** Whether a row was sent with its partition column, where it may not have been. */
  private Optional<String> sentPartition() {
    return Optional.ofNullable(join.target().partitioning()).flatMap(by -> join.sent(by.column()));
  }

  private String head(@Nullable PartitionSet partitions) {
    return "MERGE INTO %s\nUSING %s\nON %s%s"
        .formatted(
            target.from(),
            join.stagedRows(),
            join.keysMatch(),
            AliasedTable.and(target.filter(partitions)));
  }

  private String insertClause(String conditions) {
    return "\nWHEN NOT MATCHED%s%s THEN\n  INSERT %s\n  VALUES %s"
        .formatted(AliasedTable.and(join.present()), conditions, names(), Sql.list(values()));
  }

  private String names() {
    return Sql.list(
        Stream.concat(
                join.columns().stream().map(c -> Sql.name(c.name())),
                metadataValues().keySet().stream())
            .toList());
  }

  private List<String> values() {
    return Stream.concat(
            join.columns().stream().map(join::stagedValue), metadataValues().values().stream())
        .toList();
  }

  private Map<String, String> metadataValues() {
    return target.metadataValues(null, "FALSE");
  }
}
