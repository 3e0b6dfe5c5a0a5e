ALTER TABLE inbox
  -- Later segments wait until the target has followed a migration of the source.
  ADD merge_through    bigint,
  -- The question about rows that the source lost with a partition: EXPECTED, ASKED, or its answer.
  ADD partial_truncate text;

ALTER TABLE postgres_slot
  -- When the catalog was last checked, and the oldest transaction that was open then.
  ADD catalog_read_at timestamptz,
  ADD catalog_horizon bigint;

ALTER TABLE postgres_feed
  -- Changes whenever its row in postgres_schema does.
  ADD schema_version  bigint NOT NULL DEFAULT 0,
  -- Until a migration is followed to its end, the source time at which the target was still right.
  ADD following_since timestamptz;

-- A table's catalog as last seen, and how far its target has followed it.
CREATE TABLE postgres_schema (
  table_id bigint PRIMARY KEY REFERENCES postgres_feed ON DELETE CASCADE,
  state    text NOT NULL
);
