package dev.lopper.operation;

/** Stops a procedure before its end, and tells the worker what to do next. */
public final class OperationInterruptedException extends RuntimeException {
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

  private OperationInterruptedException(Kind kind, String message) {
    super(message, null, false, false);
    this.kind = kind;
  }

  /** Nothing is wrong, and the procedure runs again in a moment. */
  public static OperationInterruptedException waiting(String doing) {
    return new OperationInterruptedException(Kind.WAIT, doing);
  }

  /** A failure that may pass by itself. */
  public static OperationInterruptedException retry(String error) {
    return new OperationInterruptedException(Kind.RETRY, error);
  }

  public static OperationInterruptedException failure(String whyAndWhatToDo) {
    return new OperationInterruptedException(Kind.FAIL, whyAndWhatToDo);
  }

  /** Ends the operation as failed, and asks for the same again. */
  public static OperationInterruptedException startOver(String why) {
    return new OperationInterruptedException(Kind.START_OVER, why);
  }

  static OperationInterruptedException keepsFailing(String error) {
    return new OperationInterruptedException(Kind.KEEPS_FAILING, error);
  }

  static OperationInterruptedException letGo() {
    return new OperationInterruptedException(
        Kind.LET_GO, "This worker no longer has the operation.");
  }

  Kind kind() {
    return kind;
  }

  String words() {
    return String.valueOf(getMessage()).replace('\0', ' ');
  }
}
