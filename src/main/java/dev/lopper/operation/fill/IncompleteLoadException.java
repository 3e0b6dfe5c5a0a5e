package dev.lopper.operation.fill;

/** A load after which its staging table lacks rows. */
public final class IncompleteLoadException extends RuntimeException {
  private final boolean retryable;

  private IncompleteLoadException(String words, boolean retryable) {
    super(words, null, false, false);
    this.retryable = retryable;
  }

  static IncompleteLoadException droppedRows(String words) {
    return new IncompleteLoadException(words, true);
  }

  static IncompleteLoadException tooManyDoNotFit(String words) {
    return new IncompleteLoadException(words, false);
  }

  /** If so, the same rows may well load another time. */
  boolean retryable() {
    return retryable;
  }

  public String words() {
    return String.valueOf(getMessage());
  }
}
