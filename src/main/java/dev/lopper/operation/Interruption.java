package dev.lopper.operation;

/** Stops a procedure before its end, and tells the worker what to do next. */
public final class Interruption extends RuntimeException {
  enum Kind {
    WAIT,
    RETRY,
    FAIL,
    KEEPS_FAILING,
    START_OVER,
    /** The operation was cancelled, deleted or taken over. */
    LET_GO
  }

  private final Kind kind;

  private Interruption(Kind kind, String message) {
    super(message, null, false, false);
    this.kind = kind;
  }

  /** Nothing is wrong, and the procedure runs again in a moment. */
  public static Interruption waiting(String doing) {
    return new Interruption(Kind.WAIT, doing);
  }

  /** A failure that may pass by itself. */
  public static Interruption retry(String error) {
    return new Interruption(Kind.RETRY, error);
  }

  public static Interruption failure(String whyAndWhatToDo) {
    return new Interruption(Kind.FAIL, whyAndWhatToDo);
  }

  /** Ends the operation as failed, and asks for the same again. */
  public static Interruption startOver(String why) {
    return new Interruption(Kind.START_OVER, why);
  }

  static Interruption keepsFailing(String error) {
    return new Interruption(Kind.KEEPS_FAILING, error);
  }

  static Interruption letGo() {
    return new Interruption(Kind.LET_GO, "This worker no longer has the operation.");
  }

  Kind kind() {
    return kind;
  }

  String words() {
    return String.valueOf(getMessage()).replace('\0', ' ');
  }
}
