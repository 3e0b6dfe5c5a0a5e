package dev.lopper.source.json;

import dev.lopper.schema.Column;
import dev.lopper.schema.TableDefinition;
import dev.lopper.schema.Type;
import dev.lopper.schema.Widening;
import dev.lopper.table.ColumnSetting;
import dev.lopper.table.TableSettings;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Says which types a column may be widened to for a value that does not fit it. A schema can widen
 * any column, and a bare value only one whose type no user has declared.
 */
record WiderTypes(TableSettings settings, TableDefinition target) {
  private static final Set<String> NOT_FINITE = Set.of("nan", "infinity", "-infinity");

  private static final Pattern CODE = Pattern.compile("(?:\\+|0\\d)[\\d.]*");

  /** Whether the schema calls it text, and as a number it would lose a leading zero or plus. */
  static boolean isCode(WireType wire, String text) {
    return wire.type() == Type.STRING
        && wire.form() == WireType.Form.PLAIN
        && CODE.matcher(text).matches();
  }

  /** In the order in which to try them. {@code text} is the value, if it is a string. */
  List<Type> of(Column column, WireType wire, @Nullable String text) {
    Optional<ColumnSetting> declared = settings.declared(column);
    // An encoding is read by its column's type and scale.
    if (settings.onSchemaChange() != TableSettings.OnSchemaChange.FOLLOW
        || declared.map(ColumnSetting::encoding).isPresent()) {
      return List.of();
    }
    boolean inferred = declared.isEmpty() && settings.newColumns() == TableSettings.NewColumns.ADD;
    return candidates(column, wire, text, inferred).stream()
        .filter(type -> Widening.widens(column, type))
        .filter(type -> Widening.keepsRole(target, settings.inKey(column), column, type))
        .toList();
  }

  private List<Type> candidates(
      Column column, WireType wire, @Nullable String text, boolean inferred) {
    Type described = wire.type();
    if (described == null) {
      boolean plain = inferred && !settings.inKey(column) && !target.organisedBy(column.name());
      return plain ? List.of(Type.BIGNUMERIC) : List.of();
    }
    return switch (described) {
      case INT64 -> List.of(Type.INT64, Type.NUMERIC, Type.BIGNUMERIC);
      case NUMERIC, FLOAT64 -> List.of(described, Type.BIGNUMERIC);
      case STRING -> forText(column, text, inferred);
      default -> List.of(described);
    };
  }

  /** Debezium can send decimals as strings, and a user may keep a text column in another type. */
  private static List<Type> forText(Column column, @Nullable String text, boolean inferred) {
    if (column.type() == Type.STRING || (inferred && column.type() == Type.BOOL)) {
      return List.of(Type.STRING);
    }
    boolean special = text != null && NOT_FINITE.contains(Column.fold(text));
    return inferred && !special ? List.of(Type.BIGNUMERIC, Type.STRING) : List.of(Type.BIGNUMERIC);
  }
}
