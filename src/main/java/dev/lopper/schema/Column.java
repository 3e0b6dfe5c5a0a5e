package dev.lopper.schema;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A column, or a field of a STRUCT. Names ignore case. */
public record Column(String name, Type type, Mode mode, List<Column> fields, Traits traits) {
  /** Starts the name of every column that Lopper adds for its own use. */
  public static final String OWN_PREFIX = "_lopper_";

  /** Marks a softly deleted row. */
  public static final Column DELETED_AT = of(OWN_PREFIX + "deleted_at", Type.TIMESTAMP);

  private static final Pattern ALLOWED_NAME =
      Pattern.compile("[\\p{L}\\p{N}\\p{Pc}\\p{Pd}\\p{M}&%=+:'<>#| ]{1,300}");
  private static final Pattern RESERVED_NAME =
      Pattern.compile(
          "(?i)_TABLE_|_FILE_|_PARTITION|_ROW_TIMESTAMP|__ROOT__|_COLIDENTIFIER"
              + "|_CHANGE_(SEQUENCE_NUMBER|TYPE|TIMESTAMP)|"
              + OWN_PREFIX);

  /** Whether a column may be NULL, or holds an array. */
  public enum Mode {
    NULLABLE,
    REQUIRED,
    REPEATED
  }

  /** What few columns have: a type's parameters, a default, a collation that ignores case. */
  public record Traits(
      @Nullable Long maxLength,
      @Nullable Integer precision,
      @Nullable Integer scale,
      @Nullable Type rangeOf,
      boolean hasDefault,
      boolean ignoresCase) {
    public static final Traits NONE = new Traits(null, null, null, null, false, false);
  }

  public Column {
    fields = List.copyOf(fields);
  }

  public static Column of(String name, Type type) {
    return new Column(name, type, Mode.NULLABLE, List.of(), Traits.NONE);
  }

  /** Why a user's column cannot have this name, if it cannot. */
  public static Optional<String> faultInName(String name) {
    if (!ALLOWED_NAME.matcher(name).matches()) {
      return Optional.of(
          "BigQuery does not allow the column name '"
              + name
              + "'. Use at most 300 letters, digits, spaces or _ - & % = + : ' < > # |.");
    }
    return RESERVED_NAME.matcher(name).lookingAt()
        ? Optional.of("The column name '" + name + "' starts with a reserved prefix.")
        : Optional.empty();
  }

  /** The form in which names are compared. */
  public static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  public boolean named(String other) {
    return fold(name).equals(fold(other));
  }

  public boolean required() {
    return mode == Mode.REQUIRED;
  }

  public boolean repeated() {
    return mode == Mode.REPEATED;
  }

  public boolean own() {
    return fold(name).startsWith(OWN_PREFIX);
  }

  /** Whether BigQuery can compare two values with {@code =}, as it must for a key. */
  public boolean comparable() {
    return !repeated()
        && type != Type.JSON
        && type != Type.GEOGRAPHY
        && fields.stream().allMatch(Column::comparable);
  }

  /** Whether it, or a field of it at any depth, is of this type. */
  public boolean holds(Type wanted) {
    return type == wanted
        || (type == Type.STRUCT && fields.stream().anyMatch(field -> field.holds(wanted)));
  }

  /** Whether BigQuery can cluster a table on it. */
  public boolean clusters() {
    return !repeated()
        && !List.of(Type.FLOAT64, Type.BYTES, Type.TIME, Type.INTERVAL, Type.JSON, Type.STRUCT)
            .contains(type);
  }

  public Column withMode(Mode newMode) {
    return new Column(name, type, newMode, fields, traits);
  }

  public Column withName(String newName) {
    return new Column(newName, type, mode, fields, traits);
  }

  /** The column as it can be added to a table that has rows. */
  public Column optional() {
    return required() ? withMode(Mode.NULLABLE) : this;
  }

  public String typeName() {
    return repeated() ? "ARRAY<" + type + ">" : type.name();
  }
}
