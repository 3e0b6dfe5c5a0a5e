package dev.lopper.sandbox.model;

import java.util.List;

/**
 * A column, or a field of a STRUCT.
 *
 * @param limit the greatest length of text or precision of a decimal; 0 for none
 * @param defaultValue a GoogleSQL expression; empty for none
 */
public record Field(
    String name, SqlType type, boolean required, long limit, int scale, String defaultValue) {

  public static Field of(String name, SqlType type) {
    return new Field(name, type, false, 0, 0, "");
  }

  /** Names ignore case; -1 if there is no such field. */
  public static int indexOf(List<Field> fields, String name) {
    for (int i = 0; i < fields.size(); i++) {
      if (fields.get(i).name.equalsIgnoreCase(name)) {
        return i;
      }
    }
    return -1;
  }

  public Field named(String newName) {
    return new Field(newName, type, required, limit, scale, defaultValue);
  }

  public Field typed(SqlType newType) {
    return new Field(name, newType, required, limit, scale, defaultValue);
  }
}
