package dev.lopper.support;

/** Stored data that a later release wrote. It is left as it is, for that release to read. */
public final class NewerFormatException extends RuntimeException {
  public NewerFormatException(String what, int found, int known) {
    super(
        "%s has format %s, which only a newer Lopper can read; this one reads up to %s."
            .formatted(what, found, known));
  }
}
