package dev.lopper.schema;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Which types keep every value of which others. */
public final class Widening {
  static final List<Type> EXACT_NUMBERS = List.of(Type.INT64, Type.NUMERIC, Type.BIGNUMERIC);
  private static final List<Type> MOMENTS = List.of(Type.DATE, Type.DATETIME, Type.TIMESTAMP);

  /** BigQuery writes these as text the way that their sources do. */
  private static final Set<Type> WITH_PLAIN_TEXT =
      EnumSet.of(Type.BOOL, Type.INT64, Type.NUMERIC, Type.BIGNUMERIC, Type.FLOAT64, Type.DATE);

  private Widening() {}

  /**
   * Whether a type, with no limit of length or precision, holds more than a column and all that the
   * column does. FLOAT64 is counted, though it holds only some numbers.
   */
  public static boolean widens(Column from, Type to) {
    Type type = from.type();
    if (from.repeated()) {
      return false;
    }
    if (type == to) {
      return from.traits().maxLength() != null || from.traits().precision() != null;
    }
    return precedes(EXACT_NUMBERS, type, to)
        || precedes(MOMENTS, type, to)
        || mayRound(type, to)
        || (type == Type.BOOL && to == Type.INT64)
        || (to == Type.STRING && WITH_PLAIN_TEXT.contains(type));
  }

  private static boolean mayRound(Type from, Type to) {
    return to == Type.FLOAT64 && (from == Type.INT64 || from == Type.NUMERIC);
  }

  /** Whether ALTER COLUMN does it, in a column that the table is not organised by. */
  public static boolean inPlace(Type from, Type to) {
    return inPlaceExactly(from, to) || mayRound(from, to);
  }

  /** The same, and with every value kept exact. */
  public static boolean inPlaceExactly(Type from, Type to) {
    return from == to || precedes(EXACT_NUMBERS, from, to);
  }

  /**
   * Whether a column can have the wider type and still be the key, partition or clustering column.
   */
  public static boolean keepsRole(TableDefinition table, boolean inKey, Column from, Type to) {
    Partitioning by = table.partitioning();
    if (by != null && from.named(by.column())) {
      return to.partitionsByTime();
    }
    if (to == Type.FLOAT64) {
      return !inKey && !table.organisedBy(from.name());
    }
    // The source may write a decimal with more zeros, which as text would be another key.
    return !inKey || to != Type.STRING || from.type() == Type.INT64 || from.type() == Type.STRING;
  }

  public static Column of(Column from, Type to) {
    Column.Traits old = from.traits();
    Column.Traits traits =
        new Column.Traits(null, null, null, null, old.hasDefault(), old.ignoresCase());
    return new Column(from.name(), to, from.mode(), List.of(), traits);
  }

  private static boolean precedes(List<Type> order, Type from, Type to) {
    return order.contains(from) && order.indexOf(from) < order.indexOf(to);
  }
}
