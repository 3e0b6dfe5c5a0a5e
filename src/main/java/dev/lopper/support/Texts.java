package dev.lopper.support;

import dev.lopper.schema.Spaces;
import org.jspecify.annotations.Nullable;

/** Typed or pasted text, without the white space around it. */
public final class Texts {
  private Texts() {}

  public static String orEmpty(@Nullable String text) {
    return text == null ? "" : Spaces.strip(text);
  }

  /** Null for text that is missing or blank. */
  public static @Nullable String orNull(@Nullable String text) {
    String stripped = orEmpty(text);
    return stripped.isEmpty() ? null : stripped;
  }
}
