-- A request to hear when all that had been committed is in BigQuery. It outlives its tables.
CREATE TABLE sync (
  id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  -- Set if a whole source was asked for.
  source_name  text,
  requested_at timestamptz NOT NULL,
  due_at       timestamptz NOT NULL,
  ended_at     timestamptz
);

CREATE INDEX ON sync (due_at) WHERE ended_at IS NULL;

CREATE TABLE sync_table (
  sync_id    bigint NOT NULL REFERENCES sync ON DELETE CASCADE,
  table_id   bigint NOT NULL,
  table_name text NOT NULL,
  progress   text NOT NULL,
  PRIMARY KEY (sync_id, table_id)
);

-- A sync waits for a look at the catalog that is newer than this, so the next one is not put off.
ALTER TABLE postgres_slot ADD catalog_wanted_at timestamptz;
