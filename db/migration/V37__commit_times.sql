-- Segments now hold each change's commit time, which earlier releases cannot read. This migration
-- makes them refuse to start.
COMMENT ON COLUMN quarantined_change.body IS 'A segment of one change, in format 1 or 2';

CREATE TABLE hashing_secret (
  table_id bigint PRIMARY KEY REFERENCES replicated_table ON DELETE CASCADE,
  -- The settings have the same number, so a reader can tell that its settings are out of date.
  version  integer NOT NULL,
  sealed   text NOT NULL
);
