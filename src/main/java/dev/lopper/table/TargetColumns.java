package dev.lopper.table;

import dev.lopper.change.ColumnHasher;
import dev.lopper.schema.Column;
import dev.lopper.schema.Columns;
import dev.lopper.schema.LiveTable;
import dev.lopper.schema.TableName;
import dev.lopper.schema.Type;
import dev.lopper.schema.Widening;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Works out the columns that a target must have: its own, the source's and the declared ones. */
final class TargetColumns {
  private final ValidationProblems problems;
  private final TableName target;
  private final @Nullable LiveTable live;
  private final Columns existing;
  private final Predicate<Column> hashed;

  TargetColumns(
      ValidationProblems problems,
      TableName target,
      @Nullable LiveTable live,
      Predicate<Column> hashed) {
    this.hashed = hashed;
    this.problems = problems;
    this.target = target;
    this.live = live;
    this.existing = Columns.of(live == null ? List.of() : live.definition().columns());
  }

  /** The live columns, then those that the source or the user add; the user's types come first. */
  Columns read(
      List<@Nullable ColumnSetting> settings,
      List<Column> atSource,
      List<Column> addedByLopper,
      Predicate<Column> leftOut) {
    if (tooMany(settings.size())) {
      return existing;
    }
    List<Column> known = new ArrayList<>(atSource);
    known.addAll(existing.list());
    Columns declared = Columns.of(new ColumnRules(problems).read(settings, Columns.of(known)));
    List<Column> wanted = new ArrayList<>();
    atSource.forEach(column -> wanted.add(declared.find(column.name()).orElse(column)));
    wanted.addAll(Columns.of(atSource).lacking(declared.list()));
    if (wanted.isEmpty() && live == null && !problems.failedAt("columns")) {
      problems.error("columns", target + " does not exist. Give its columns, and it is created.");
    }
    wanted.replaceAll(column -> hashed.test(column) ? ColumnHasher.stored(column) : column);
    wanted.addAll(addedByLopper);
    for (Column column : wanted) {
      boolean mustMatch = declared.indexOf(column.name()) >= 0 || column.own();
      existing
          .find(column.name())
          .filter(hashed.negate())
          .ifPresent(actual -> compare(column, actual, mustMatch));
    }
    List<Column> all = new ArrayList<>(existing.list());
    existing.lacking(wanted).stream()
        .filter(leftOut.negate())
        .forEach(column -> all.add(live == null ? column : column.optional()));
    return tooMany(all.size()) ? existing : Columns.of(all);
  }

  private boolean tooMany(int columns) {
    if (columns > Columns.MOST) {
      problems.error("columns", "Lopper handles tables of at most 4,900 columns.");
    }
    return columns > Columns.MOST;
  }

  private void compare(Column wanted, Column actual, boolean mustMatch) {
    if (wanted.typeName().equals(actual.typeName())) {
      return;
    }
    String has = "'%s' is %s in %s".formatted(actual.name(), actual.typeName(), target);
    if (mustMatch
        && !wanted.own()
        && !actual.repeated()
        && actual.type() != Type.STRING
        && Widening.widens(wanted, actual.type())) {
      // Settings that are kept in a file must still apply once a column has been widened.
      problems.warn(
          "columns", "%s, which is wider than %s, and stays so.".formatted(has, wanted.typeName()));
    } else if (mustMatch) {
      problems.error(
          "columns",
          has + ", not " + wanted.typeName() + ". Declare that type, or alter the table first.");
    } else {
      problems.warn(
          "columns",
          "%s, but %s at the source. A value that does not fit is quarantined."
              .formatted(has, wanted.typeName()));
    }
  }
}
