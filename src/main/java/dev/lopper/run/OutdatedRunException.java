package dev.lopper.run;

/** What a run was built on no longer holds. It must end, and a new one take up its work. */
public final class OutdatedRunException extends RuntimeException {
  public OutdatedRunException(String why) {
    super(why, null, false, false);
  }

  public String why() {
    return String.valueOf(getMessage());
  }
}
