package dev.lopper.inbox;

/**
 * A change that is being retried, or waits for its history, counts as pending, and one that is
 * being discarded as neither.
 */
public record UnmergedCount(long pending, long quarantined) {
  /** Gives {@code table_id}, {@code pending} and {@code quarantined} for every table. */
  public static final String SELECT =
      """
      SELECT i.table_id, q.quarantined, i.pending_changes + q.retrying
        + (SELECT coalesce(sum(changes), 0) FROM history_segment WHERE table_id = i.table_id) AS pending
      FROM inbox i, LATERAL (
          SELECT count(*) FILTER (WHERE coalesce(asked, claimed) = 'RETRY') AS retrying,
              count(*) FILTER (WHERE coalesce(asked, claimed) IS NULL) AS quarantined
          FROM quarantined_change WHERE table_id = i.table_id) q
      """;

  public long total() {
    return pending + quarantined;
  }
}
