package dev.lopper.run;

/** Another replica has ended the run, or its table is deleted. There is nothing left to do. */
public final class RunEndedException extends RuntimeException {
  public RunEndedException() {
    super("The run has ended", null, false, false);
  }
}
