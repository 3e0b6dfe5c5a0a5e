package dev.lopper.operation.fill;

/** A load after which its side table lacks rows. */
public final class BadLoad extends RuntimeException {
  private final boolean bigQuerysFault;

  private BadLoad(String words, boolean bigQuerysFault) {
    super(words, null, false, false);
    this.bigQuerysFault = bigQuerysFault;
  }

  static BadLoad droppedRows(String words) {
    return new BadLoad(words, true);
  }

  static BadLoad tooManyDoNotFit(String words) {
    return new BadLoad(words, false);
  }

  /** If so, the same rows may well load another time. */
  boolean bigQuerysFault() {
    return bigQuerysFault;
  }

  public String words() {
    return String.valueOf(getMessage());
  }
}
