package dev.lopper.bigquery;

import static dev.lopper.bigquery.BigQueryFailureException.translating;

import com.google.api.services.bigquery.model.Job;
import com.google.cloud.bigquery.spi.v2.BigQueryRpc;
import java.io.OutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A resumable upload. Only {@link #commit} starts its job, so one that fails part-way does none.
 */
final class ResumableUpload extends OutputStream {
  /** Every chunk but the last must be a multiple of 256 KiB. */
  static final int CHUNK_BYTES = 8 << 20;

  private final BigQueryRpc rest;
  private final String session;
  // It grows as needed, since most batches are small and many tables flush at once.
  private byte[] chunk = new byte[8192];
  private int filled;
  private long sent;

  ResumableUpload(BigQueryRpc rest, Job job) {
    this.rest = rest;
    this.session = translating(() -> rest.open(job));
  }

  @Override
  public void write(int b) {
    write(new byte[] {(byte) b}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    for (int done = 0; done < length; ) {
      // A full chunk waits for more, because the client does not send an empty last one.
      if (filled == CHUNK_BYTES) {
        send(false);
      } else if (filled == chunk.length) {
        chunk = Arrays.copyOf(chunk, Math.min(CHUNK_BYTES, 4 * filled));
      }
      int taken = Math.min(length - done, chunk.length - filled);
      System.arraycopy(bytes, offset + done, chunk, filled, taken);
      filled += taken;
      done += taken;
    }
  }

  /** At least one byte must have been written. */
  Job commit() {
    Job job = send(true);
    if (job == null) {
      throw new BigQueryFailureException(
          FailureKind.UNAVAILABLE, "The upload was answered with no job.");
    }
    return job;
  }

  private @Nullable Job send(boolean last) {
    try {
      Job job = translating(() -> rest.write(session, chunk, 0, sent, filled, last));
      sent += filled;
      filled = 0;
      return job;
    } catch (BigQueryFailureException failure) {
      // A lapsed session is cured by starting again. A missing dataset is not.
      boolean lapsed =
          failure.kind() == FailureKind.NOT_FOUND
              && !failure.detail().matches("(?s).*Not found: (Project|Dataset|Table).*");
      throw lapsed
          ? new BigQueryFailureException(FailureKind.UNAVAILABLE, failure.detail())
          : failure;
    }
  }
}
