-- Lopper's own account of a target that it alone has written. Earlier targets have none, so they
-- may hold rows of others until a backfill finds none.
DELETE FROM source_only_target;
ALTER TABLE source_only_target
  -- How many rows Lopper's jobs have left in it.
  ADD COLUMN rows       bigint NOT NULL,
  -- The latest time of modification that is accounted for, by BigQuery's clock.
  ADD COLUMN written_at timestamptz NOT NULL,
  -- A hash of its definition. Altering a table moves that time too.
  ADD COLUMN definition integer NOT NULL;
