package dev.lopper.merge.index;

import dev.lopper.schema.Column;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.Partitioning;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.TableName;
import dev.lopper.table.TableSettings;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** What an index's entries depend on. If any of it changes, the index is built anew. */
public record IndexShape(
    TableName target, Instant createdAt, Partitioning partitioning, List<Column> key) {

  /** Empty for a target without partitions or without the key's columns. */
  public static Optional<IndexShape> of(TableSettings settings, LiveTable live) {
    TableDefinition target = live.definition();
    List<Column> key =
        settings.primaryKey().stream().flatMap(name -> target.column(name).stream()).toList();
    return Optional.ofNullable(target.partitioning())
        .filter(partitioning -> key.size() == settings.primaryKey().size())
        .map(partitioning -> new IndexShape(target.name(), live.createdAt(), partitioning, key));
  }

  List<String> keyNames() {
    return key.stream().map(Column::name).toList();
  }

  /** Only BigQuery knows which texts a collation takes for equal. */
  boolean keyIgnoresCase() {
    return key.stream().anyMatch(IndexShape::ignoresCase);
  }

  private static boolean ignoresCase(Column column) {
    return column.traits().ignoresCase()
        || column.fields().stream().anyMatch(IndexShape::ignoresCase);
  }
}
