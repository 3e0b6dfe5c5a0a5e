package dev.lopper.sandbox.plan;

import java.util.List;

/**
 * A name that expressions can use. Its SQL is unique in the statement, so it needs no qualifier.
 *
 * @param onRead charges the stored columns behind it
 * @param prunes the scans whose partition column this is
 * @param padded whether an outer join can make it NULL
 */
record ScopedColumn(
    String qualifier,
    String name,
    TypedSql value,
    Visibility visibility,
    Runnable onRead,
    List<Scan> prunes,
    boolean padded) {

  enum Visibility {
    EVERYWHERE,
    /** A pseudocolumn, which {@code *} leaves out. */
    BY_NAME,
    /** One side of a USING join. */
    BY_QUALIFIER
  }

  static ScopedColumn computed(String name, TypedSql value, Runnable onRead) {
    return new ScopedColumn("", name, value, Visibility.EVERYWHERE, onRead, List.of(), false);
  }

  ScopedColumn as(String newQualifier, String newName, TypedSql newValue) {
    return new ScopedColumn(newQualifier, newName, newValue, visibility, onRead, prunes, padded);
  }

  ScopedColumn holding(TypedSql newValue) {
    return as(qualifier, name, newValue);
  }

  ScopedColumn visible(Visibility newVisibility) {
    return new ScopedColumn(qualifier, name, value, newVisibility, onRead, prunes, padded);
  }

  ScopedColumn pruning(List<Scan> scans) {
    return new ScopedColumn(qualifier, name, value, visibility, onRead, scans, padded);
  }

  ScopedColumn outerJoined() {
    return new ScopedColumn(qualifier, name, value, visibility, onRead, prunes, true);
  }
}
