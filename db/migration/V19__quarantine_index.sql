-- One row a table, made on first use. Whoever writes to a table's quarantine locks it.
CREATE TABLE quarantine (
  table_id    bigint PRIMARY KEY REFERENCES inbox ON DELETE CASCADE,
  -- Rises whenever entries join or come back, so that a discard can spare what nobody has seen.
  revision    bigint NOT NULL DEFAULT 0,
  -- How many changes it holds, so that no flush has to count them.
  changes     bigint NOT NULL DEFAULT 0,
  -- The key columns that quarantined_key was made for. Empty if it is older than that table.
  indexed_for text
);

INSERT INTO quarantine (table_id, changes, indexed_for)
SELECT table_id, count(*), '' FROM quarantined_change WHERE body IS NOT NULL GROUP BY table_id;

ALTER TABLE quarantined_change
  ADD COLUMN revision bigint NOT NULL DEFAULT 0,
  ADD COLUMN cause    text NOT NULL DEFAULT 'UNREADABLE';

UPDATE quarantined_change SET cause = CASE
    WHEN waiting THEN 'WAITING'
    -- Nothing kept later changes behind one that lacked its key.
    WHEN reason LIKE 'The key column % is missing.' OR reason LIKE 'The key column % is NULL, %'
      THEN 'ORDER_UNKNOWN'
    WHEN reason LIKE 'BigQuery would not load a group %' THEN 'UNCHECKED'
    WHEN reason LIKE 'BigQuery would not load %' THEN 'REJECTED_BY_BIGQUERY'
    WHEN reason LIKE 'The row %' OR reason LIKE 'The table has no row %' THEN 'INCOMPLETE_ROW'
    ELSE 'VALUE_DOES_NOT_FIT' END,
  waiting = waiting OR reason LIKE 'BigQuery would not load a group %'
WHERE body IS NOT NULL;

-- The keys that each change blocks. It has no foreign key to them: a check that PostgreSQL planned
-- for an empty quarantine would scan it for each of the changes that fill it.
CREATE TABLE quarantined_key (
  table_id  bigint NOT NULL REFERENCES inbox ON DELETE CASCADE,
  digest    uuid NOT NULL,
  change_id bigint NOT NULL,
  PRIMARY KEY (table_id, digest, change_id)
);

CREATE INDEX ON quarantined_key (change_id);

-- A primary key that the table had when the segments up to last_segment were accepted.
CREATE TABLE earlier_key (
  table_id     bigint NOT NULL REFERENCES inbox ON DELETE CASCADE,
  columns      text[] NOT NULL,
  last_segment bigint NOT NULL,
  PRIMARY KEY (table_id, columns)
);

-- What the next change to a key must know: the columns that a discarded change had, or else the
-- time with which a soft truncate marked the row while its changes waited.
CREATE TABLE key_note (
  id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  table_id     bigint NOT NULL REFERENCES inbox ON DELETE CASCADE,
  digest       uuid NOT NULL,
  change_id    bigint,
  lost_columns text[],
  marked_at    timestamptz,
  CHECK ((change_id IS NULL) = (lost_columns IS NULL))
);

CREATE INDEX ON key_note (table_id, digest);
