-- The BigQuery table, as project.dataset.table, that only this run may write until it is closed.
ALTER TABLE run ADD COLUMN target text;

UPDATE run SET target = oldest.target
FROM (
  SELECT min(r.id) AS id, d.project || '.' || t.dataset || '.' || t.table_name AS target
  FROM run r JOIN replicated_table t ON t.id = r.table_id JOIN destination d ON d.name = t.destination
  WHERE NOT r.closed AND r.kind <> 'SIZES'
    AND (EXISTS (SELECT FROM job WHERE run_id = r.id) OR r.kind = 'FLUSH')
  GROUP BY 2) oldest
WHERE run.id = oldest.id;

CREATE UNIQUE INDEX one_run_for_a_target ON run (target) WHERE NOT closed;

-- BigQuery refused the request, so the job never ran.
ALTER TABLE job ADD COLUMN refused boolean NOT NULL DEFAULT false;

-- A job that has not been seen to end, or whose staging table has yet to be dropped. It outlives
-- its table: one without a run is abandoned, and is cancelled.
CREATE TABLE open_job (
  job_id        text PRIMARY KEY,
  run_id        bigint REFERENCES run ON DELETE SET NULL,
  destination   text NOT NULL,
  -- Where it was sent. The destination may name another project or location by now.
  project       text NOT NULL,
  location      text NOT NULL,
  target        text,
  -- Whether it may change the target, as opposed to a staging table or nothing.
  writes        boolean NOT NULL,
  staging_table text,
  -- Since when it has been polled without a thread, and when it is polled next.
  waiting_since timestamptz,
  poll_at       timestamptz
);

CREATE INDEX ON open_job (run_id);

INSERT INTO open_job (job_id, run_id, destination, project, location, target, writes, staging_table)
SELECT j.job_id, r.id, r.destination, r.job_project, coalesce(own.location, d.location),
    d.project || '.' || t.dataset || '.' || t.table_name, j.writes AND j.kind <> 'LOAD', j.staging_table
FROM job j JOIN run r ON r.id = j.run_id
JOIN replicated_table t ON t.id = r.table_id JOIN destination d ON d.name = t.destination
LEFT JOIN destination own ON own.name = r.destination
WHERE NOT r.closed AND (j.state = 'RUNNING' OR j.staging_table IS NOT NULL);

-- The hold that a held operation placed on its table, which ends when it is retried or cancelled.
ALTER TABLE operation ADD COLUMN hold_cause text;
