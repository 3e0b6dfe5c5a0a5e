-- The last _lopper_sequence that was given out.
ALTER TABLE inbox ADD history_sequence bigint NOT NULL DEFAULT 0;

-- Rows that a flush has recorded, and that are not in the history table yet.
CREATE TABLE history_segment (
  table_id       bigint NOT NULL REFERENCES inbox ON DELETE CASCADE,
  first_sequence bigint NOT NULL,
  changes        integer NOT NULL,
  raw_bytes      integer NOT NULL,
  source_time    timestamptz NOT NULL,
  -- The table's columns that its rows have, as JSON.
  columns        text NOT NULL,
  body           bytea NOT NULL,
  PRIMARY KEY (table_id, first_sequence)
);

ALTER TABLE history_segment ALTER COLUMN body SET STORAGE EXTERNAL;

-- A table's load into its history. Its run takes the rows up to last_sequence.
CREATE TABLE history_load (
  table_id      bigint PRIMARY KEY REFERENCES replicated_table ON DELETE CASCADE,
  run_id        bigint NOT NULL REFERENCES run ON DELETE CASCADE,
  last_sequence bigint NOT NULL,
  failures      integer NOT NULL DEFAULT 0,
  retry_at      timestamptz
);

CREATE INDEX history_runs ON run (table_id, started_at) WHERE kind = 'HISTORY';
