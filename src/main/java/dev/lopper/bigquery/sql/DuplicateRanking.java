package dev.lopper.bigquery.sql;

import dev.lopper.schema.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Which of a key's rows stays: a live one before a softly deleted one, then the one most like the
 * source's, then the one that a user's rule prefers.
 *
 * @param onlySourceKeys whether the keys that {@code source} lacks keep all their rows
 */
public record DuplicateRanking(
    DuplicateSql.@Nullable Preference preference,
    @Nullable StagedJoin source,
    boolean onlySourceKeys) {

  public static DuplicateRanking byRule(DuplicateSql.@Nullable Preference preference) {
    return new DuplicateRanking(preference, null, false);
  }

  /** What to append to the target in a FROM clause. */
  String join() {
    return source == null
        ? ""
        : "\n%sJOIN %s ON %s"
            .formatted(onlySourceKeys ? "" : "LEFT ", source.stagedRows(), source.keysMatch());
  }

  /** Its last term is the whole row, so that a preview and a repair settle a tie alike. */
  String order(AliasedTable target, List<String> stored) {
    List<String> order = new ArrayList<>();
    target.softDeletes().alive().ifPresent(alive -> order.add(alive + " DESC"));
    if (source != null) {
      order.add(differingColumns(source));
    }
    if (preference != null) {
      order.add(target.column(preference.column()) + " IS NULL");
      order.add(target.column(preference.column()) + (preference.highest() ? " DESC" : ""));
    }
    order.add("MD5(TO_JSON_STRING(STRUCT(" + target.columns(stored) + ")))");
    return String.join(", ", order);
  }

  /** Whether the source does not fill a column, so that any of a key's rows may hold its value. */
  boolean targetOnly(Column column) {
    return source != null
        && !column.own()
        && !source.metadata().names(column.name())
        && source.staging().source().indexOf(column.name()) < 0;
  }

  private static String differingColumns(StagedJoin join) {
    String sent = join.present().orElse(join.stagedColumn(join.key().get(0)) + " IS NOT NULL");
    return join.valueColumns().stream()
        .map(column -> ",\n  IF(%s, 'x', '')".formatted(join.differs(column)))
        .collect(Collectors.joining("", "IF(" + sent + ", LENGTH(CONCAT(''", ")), 0)"));
  }
}
