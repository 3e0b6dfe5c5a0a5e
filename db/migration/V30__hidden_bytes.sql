-- Under row-level security BigQuery reports no bytes. They are then stored as 0, and marked.
ALTER TABLE job ADD COLUMN hidden boolean NOT NULL DEFAULT false;
ALTER TABLE run ADD COLUMN bytes_hidden boolean NOT NULL DEFAULT false;
ALTER TABLE ledger ADD COLUMN hidden_runs bigint NOT NULL DEFAULT 0;

-- A run with hidden bytes counts as saving nothing.
CREATE OR REPLACE VIEW run_cost AS
SELECT r.id AS run_id, r.table_id, r.started_at, r.kind, r.destination, r.modelled, r.state,
    coalesce(f.settings_version, 0) AS settings_version,
    (r.kind = 'FLUSH' AND r.state = 'DONE')::integer AS merges,
    r.bytes_processed, r.bytes_billed, r.slot_millis, j.lookup_bytes,
    coalesce(r.booked_unpruned_bytes, CASE
      WHEN f.run_id IS NULL OR r.state = 'RUNNING' OR r.bytes_hidden THEN r.bytes_billed
      WHEN r.state = 'FAILED' OR NOT f.pruned THEN j.unfiltered_bytes
      WHEN j.largest_write IS NULL OR s.share IS NULL THEN r.bytes_billed
      ELSE greatest(j.largest_write, 20 << 20, ceil(
          (s.share * f.table_bytes + (1 - s.share) * least(j.merge_bytes, f.table_bytes))
          / (1 << 20))::bigint << 20)
    END) AS unpruned_bytes,
    coalesce(done.changes, 0) AS changes,
    coalesce(done.partitions, 0) AS partitions,
    coalesce(done.duration_millis, 0) AS duration_millis,
    coalesce(done.delay_millis, 0) AS delay_millis,
    r.booked_unpruned_bytes IS NOT NULL AS booked,
    r.bytes_hidden::integer AS hidden_runs, j.merge_bytes
FROM run r
LEFT JOIN flush f ON f.run_id = r.id
LEFT JOIN scan_share s ON s.table_id = r.table_id
LEFT JOIN LATERAL (
  SELECT f.changes, f.partitions,
      (1000 * extract(epoch FROM r.ended_at - r.started_at))::bigint AS duration_millis,
      (1000 * extract(epoch FROM r.ended_at - coalesce(f.oldest_change_at, r.started_at)))::bigint
        AS delay_millis
  WHERE r.kind = 'FLUSH' AND r.state = 'DONE') done ON true
CROSS JOIN LATERAL (
  SELECT coalesce(sum(bytes_billed) FILTER (WHERE kind = 'LOOKUP'), 0)::bigint AS lookup_bytes,
      coalesce(sum(bytes_billed) FILTER (WHERE partitions IS NULL), 0)::bigint AS unfiltered_bytes,
      coalesce(sum(bytes_processed) FILTER (WHERE kind = 'MERGE'), 0)::bigint AS merge_bytes,
      max(bytes_billed) FILTER (WHERE kind IN ('MERGE', 'INSERT')) AS largest_write
  FROM job WHERE run_id = r.id) j;

CREATE OR REPLACE VIEW spending AS
SELECT * FROM ledger
UNION ALL
SELECT table_id, date_trunc('hour', started_at, 'UTC'), kind, destination, modelled,
    settings_version, merges, bytes_processed, bytes_billed, slot_millis, lookup_bytes,
    unpruned_bytes, changes, partitions, duration_millis, delay_millis, hidden_runs
FROM run_cost
WHERE run_id IN (SELECT id FROM run WHERE booked_unpruned_bytes IS NULL);
