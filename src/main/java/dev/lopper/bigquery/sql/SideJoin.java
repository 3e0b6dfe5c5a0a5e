package dev.lopper.bigquery.sql;

import dev.lopper.schema.Column;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.Type;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** A target and a loaded staging table, joined on the key. */
public record SideJoin(TableDefinition target, List<String> key, SideTable side) {

  /** Whether a row says which partition it belongs in. On ingestion time it does not. */
  public boolean placesRows() {
    Partitioning partitioning = target.partitioning();
    return partitioning != null && side.source().indexOf(partitioning.column()) >= 0;
  }

  AliasedTable inTarget() {
    return AliasedTable.target(target);
  }

  /** The staging table, cut as the target is if its rows say how. */
  AliasedTable inSide() {
    AliasedTable rows = new AliasedTable(side.definition(), Sql.alias("S", target.columns()));
    Partitioning by = target.partitioning();
    return by == null || !placesRows()
        ? rows
        : rows.cutBy(
            new Partitioning(side.nameOf(by.column()), by.type(), by.granularity(), by.range()));
  }

  /** A FROM item with one row for each key. */
  String sideRows() {
    AliasedTable rows = inSide();
    if (side.content() != SideTable.Content.VERSIONS) {
      return rows.from();
    }
    return "(SELECT * FROM %s WHERE TRUE\n  QUALIFY ROW_NUMBER() OVER (%s ORDER BY %s DESC) = 1) AS %s"
        .formatted(
            rows.from(),
            rows.perKey(key.stream().map(side::nameOf).toList()),
            rows.column(Staging.NUMBER.name()),
            rows.alias());
  }

  String keysMatch() {
    return key.stream()
        .map(name -> inTarget().column(name) + " = " + sideColumn(name))
        .collect(Collectors.joining(" AND "));
  }

  /** The copied columns as the target has them now, which may have altered or dropped some. */
  List<Column> columns() {
    return side.source().list().stream().flatMap(c -> target.column(c.name()).stream()).toList();
  }

  /** Those outside the key. */
  List<Column> valueColumns() {
    return columns().stream().filter(c -> key.stream().noneMatch(c::named)).toList();
  }

  /** Whether a row came with a column, where rows may come without. Never NULL. */
  Optional<String> sent(String name) {
    int position = side.source().indexOf(name);
    return side.content() != SideTable.Content.VERSIONS || position < 0
        ? Optional.empty()
        : Optional.of(
            "IFNULL(SUBSTR(%s, %d, 1) = '%s', TRUE)"
                .formatted(inSide().column(SideTable.SENT.name()), position + 1, SideTable.YES));
  }

  String sideColumn(String name) {
    return Sql.alias("S", target.columns()) + "." + Sql.name(side.nameOf(name));
  }

  String sideValue(Column column) {
    Column loaded = side.source().find(column.name()).orElseThrow();
    String value = Staging.restored(loaded, sideColumn(column.name()));
    return loaded.type() == column.type()
        ? value
        : "CAST(%s AS %s)".formatted(value, column.type());
  }

  /** A row that came without the column leaves the stored value. */
  String updatedValue(Column column) {
    String stored = inTarget().column(column.name());
    return sent(column.name())
        .map(sent -> "IF(%s, %s, %s)".formatted(sent, sideValue(column), stored))
        .orElse(sideValue(column));
  }

  /** Never NULL, and true also where only the letter case or the kind of null differs. */
  String differs(Column column) {
    String unequal = unequal(column);
    return sent(column.name()).map(sent -> "(" + sent + " AND " + unequal + ")").orElse(unequal);
  }

  private String unequal(Column column) {
    String stored = inTarget().column(column.name());
    if (column.comparable() && column.type() != Type.STRUCT && !column.traits().ignoresCase()) {
      return stored + " IS DISTINCT FROM " + sideValue(column);
    }
    String texts = "TO_JSON_STRING(%s) != TO_JSON_STRING(%s)".formatted(stored, sideValue(column));
    return Staging.travelsAsText(column)
        ? "(%s OR (%s IS NULL) != (%s IS NULL))".formatted(texts, stored, sideColumn(column.name()))
        : texts;
  }
}
