package dev.lopper.run;

/** A job has not ended yet. Nothing has failed: hand it to {@link JobWatcher#watch}. */
public final class JobRunningException extends RuntimeException {
  private final String jobId;

  JobRunningException(String jobId) {
    super("The job " + jobId + " is still running", null, false, false);
    this.jobId = jobId;
  }

  String jobId() {
    return jobId;
  }
}
