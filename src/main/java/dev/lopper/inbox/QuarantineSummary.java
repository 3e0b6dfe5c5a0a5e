package dev.lopper.inbox;

import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;

/**
 * A table's quarantine in counts, with no row data.
 *
 * @param revision given to a discard, it spares whatever is rejected after this was read
 * @param causes of the rejected and the waiting, most frequent first
 */
public record QuarantineSummary(
    long revision, long rejected, long waiting, long retrying, List<CauseCount> causes) {

  @Schema(name = "QuarantineCauseCount")
  public record CauseCount(QuarantineCause cause, String description, long changes) {}

  public long total() {
    return rejected + waiting + retrying;
  }
}
