package dev.lopper.source.json;

import dev.lopper.change.ColumnHasher;
import dev.lopper.schema.BadValueException;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.Spaces;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.Type;
import dev.lopper.table.TableSettings;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;

/** The columns that a table's changes may have: the target's, and those that changes bring. */
final class KnownColumns {
  private final TableSettings settings;

  private final List<Column> list;
  private final List<WireType> encodings = new ArrayList<>();
  private final int inTarget;
  private final int atStart;
  private final String[] lastSentAs;
  private final WiderTypes widerTypes;
  private final Map<Integer, Column> widened = new TreeMap<>();
  private Columns columns;

  KnownColumns(TableSettings settings, TableDefinition target, List<Column> pending) {
    this.settings = settings;
    widerTypes = new WiderTypes(settings, target);

    Columns written = settings.writtenColumns(target);
    list = new ArrayList<>(written.list());
    inTarget = list.size();
    pending.stream()
        .filter(
            column ->
                written.indexOf(column.name()) < 0
                    && !excludes(column.name())
                    && !isMetadata(column.name()))
        .forEach(list::add);
    list.replaceAll(this::asRead);
    atStart = list.size();
    lastSentAs = new String[atStart];
    columns = Columns.of(list);
    list.forEach(column -> encodings.add(WireType.UNKNOWN));
    settings
        .columns()
        .forEach(
            setting -> {
              int position = columns.indexOf(String.valueOf(setting.name()));
              if (position >= 0) {
                encodings.set(position, WireType.declared(list.get(position), setting));
              }
            });
  }

  private Column asRead(Column column) {
    return settings.hashes(column.name()) ? ColumnHasher.stored(column) : column;
  }

  Columns columns() {
    return columns;
  }

  /** The position of a column, or -1. Rows list theirs in one order, which makes one likely. */
  int indexOf(String name, int likely) {
    if (likely < lastSentAs.length && name.equals(lastSentAs[likely])) {
      return likely;
    }
    int position = columns.indexOf(name);
    if (position < 0) {
      return columns.indexOf(Spaces.strip(name));
    }
    if (position < lastSentAs.length) {
      lastSentAs[position] = name;
    }
    return position;
  }

  WireType encoding(int position) {
    return encodings.get(position);
  }

  boolean excludes(String name) {
    return settings.excludes(Spaces.strip(name));
  }

  boolean isMetadata(String name) {
    return settings.metadata().names(Spaces.strip(name));
  }

  /** Whether the column's type was inferred, and the target does not have it yet. */
  boolean pending(int position) {
    return position >= inTarget;
  }

  List<Column> added() {
    return List.copyOf(list.subList(atStart, list.size()));
  }

  List<Type> widerTypes(int position, WireType wire, @Nullable String text) {
    return widerTypes.of(list.get(position), wire, text);
  }

  void widen(int position, Column wider) {
    list.set(position, wider);
    widened.put(position, wider);
    columns = Columns.of(list);
  }

  List<Column> widened() {
    return List.copyOf(widened.values());
  }

  TableSettings.NewColumns policy() {
    return settings.newColumns();
  }

  /** Adds a column for the value that the parser has reached, and returns its position. */
  int add(String name, JsonParser parser, WireType wire) {
    if (Column.faultInName(name).isPresent()) {
      throw BadValueException.of(
          name, "is not a name that a new column can have. Rename or exclude it.");
    }
    if (list.size() - inTarget >= ChangeLimits.MAX_PENDING_COLUMNS || list.size() >= Columns.MOST) {
      throw new BadValueException(
          "At most %d columns can be added between two merges, and a table has at most %d."
              .formatted(ChangeLimits.MAX_PENDING_COLUMNS, Columns.MOST));
    }
    list.add(asRead(Column.of(name, wire.type() != null ? wire.type() : typeThatKeeps(parser))));
    encodings.add(WireType.UNKNOWN);
    columns = Columns.of(list);
    return list.size() - 1;
  }

  /** Goes by JSON's own types alone: a string that looks like a date is still a string. */
  private static Type typeThatKeeps(JsonParser parser) {
    return switch (parser.currentToken()) {
      case VALUE_TRUE, VALUE_FALSE -> Type.BOOL;
      case VALUE_STRING -> Type.STRING;
      case VALUE_NUMBER_INT ->
          new BigInteger(parser.getString()).bitLength() < 64 ? Type.INT64 : Type.BIGNUMERIC;
      case VALUE_NUMBER_FLOAT -> Type.BIGNUMERIC;
      default -> Type.JSON;
    };
  }
}
