package dev.lopper.bigquery.sql;

import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.PartitionSet;
import dev.lopper.schema.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The query that finds where some of a target's partitions differ from a staging table. */
public record CompareSql(StagedJoin join) {
  /** How many rows the key has in the target. */
  public static final Column IN_TARGET = own("in_target", Type.INT64);

  public static final Column IN_SOURCE = own("in_source", Type.BOOL);

  /** The names of the columns that differ, each after a comma, which no name can hold. */
  public static final Column DIFFERING = own("differing", Type.STRING);

  private static Column own(String name, Type type) {
    return Column.of(Column.OWN_PREFIX + name, type);
  }

  /** The key's columns, and then the three above. */
  public Columns result() {
    List<Column> columns = new ArrayList<>(join.target().columns(join.key()).list());
    columns.addAll(List.of(IN_TARGET, IN_SOURCE, DIFFERING));
    return Columns.of(columns);
  }

  /** The keys that the source lacks come last, so that many of them hide no other fault. */
  public String differences(@Nullable PartitionSet partitions, long limit) {
    AliasedTable target = join.inTarget();
    List<String> selected = new ArrayList<>();
    for (String name : join.key()) {
      selected.add("COALESCE(%s, %s)".formatted(target.column(name), join.stagedColumn(name)));
    }
    String inTarget = "IFNULL(" + target.column(IN_TARGET.name()) + ", 0)";
    String inSource = join.stagedColumn(join.key().get(0)) + " IS NOT NULL";
    String differing =
        join.valueColumns().stream()
            .map(c -> ",\n  IF(%s, %s, '')".formatted(join.differs(c), Sql.string("," + c.name())))
            .collect(Collectors.joining("", "CONCAT(''", ")"));
    selected.addAll(List.of(inTarget, inSource, differing));
    Columns result = result();
    for (int i = 0; i < result.size(); i++) {
      selected.set(i, selected.get(i) + " AS " + Sql.name(result.get(i).name()));
    }
    AliasedTable pairs = new AliasedTable(join.target(), Sql.alias("D", join.target().columns()));
    return """
        SELECT * FROM (
        SELECT %s
        FROM (SELECT %s, COUNT(*) OVER (%s) AS %s FROM %s) AS %s
        FULL JOIN %s ON %s) AS %s
        WHERE %s != 1 OR NOT %s OR %s != ''
        ORDER BY %s DESC LIMIT %d"""
        .formatted(
            String.join(", ", selected),
            target.columns(join.staging().source().list().stream().map(Column::name).toList()),
            target.perKey(join.key()),
            Sql.name(IN_TARGET.name()),
            target.scanAlive(partitions),
            target.alias(),
            join.stagedRows(),
            join.keysMatch(),
            pairs.alias(),
            pairs.column(IN_TARGET.name()),
            pairs.column(IN_SOURCE.name()),
            pairs.column(DIFFERING.name()),
            pairs.column(IN_SOURCE.name()),
            limit);
  }
}
