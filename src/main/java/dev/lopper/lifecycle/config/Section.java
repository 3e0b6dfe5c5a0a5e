package dev.lopper.lifecycle.config;

import java.util.Locale;

/** The parts of a file, in the order in which they are applied. */
public enum Section {
  DESTINATION,
  SOURCE,
  TABLE;

  public String word() {
    return name().toLowerCase(Locale.ROOT);
  }

  String key() {
    return word() + "s";
  }

  String path(String name) {
    return key() + "." + name;
  }
}
