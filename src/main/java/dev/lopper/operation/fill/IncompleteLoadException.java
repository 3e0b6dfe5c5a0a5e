package dev.lopper.operation.fill;

/** A load after which its staging table lacks rows. */
public final class IncompleteLoadException extends RuntimeException {
  private final boolean bigQuerysFault;

  private IncompleteLoadException(String words, boolean bigQuerysFault) {
    super(words, null, false, false);
    this.bigQuerysFault = bigQuerysFault;
  }

  static IncompleteLoadException droppedRows(String words) {
    return new IncompleteLoadException(words, true);
  }

  static IncompleteLoadException tooManyDoNotFit(String words) {
    return new IncompleteLoadException(words, false);
  }

  /** If so, the same rows may well load another time. */
  boolean bigQuerysFault() {
    return bigQuerysFault;
  }

  public String words() {
    return String.valueOf(getMessage());
  }
}
