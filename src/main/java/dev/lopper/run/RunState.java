package dev.lopper.run;

/** How far a run or a job has come. */
public enum RunState {
  RUNNING,
  DONE,
  FAILED
}
