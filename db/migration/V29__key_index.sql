-- Lopper's last job that changed a BigQuery table's rows, by BigQuery's clock. It outlives the
-- replicated table, since another may take the target over.
CREATE TABLE last_write (
  target     text PRIMARY KEY,
  started_at timestamptz NOT NULL,
  ended_at   timestamptz NOT NULL,
  -- The start of the last job that inserted or updated. A delete may not move a partition's time.
  added_at   timestamptz NOT NULL
);

CREATE TABLE key_index (
  table_id         bigint PRIMARY KEY REFERENCES replicated_table ON DELETE CASCADE,
  -- Of the settings that it was last checked against.
  settings_version bigint NOT NULL DEFAULT -1,
  turned_off       boolean NOT NULL DEFAULT false,
  -- Rises whenever its answers may change.
  version          bigint NOT NULL DEFAULT 0,
  -- Rises with each replica that begins to write blocks, which shuts out the one before.
  writer           bigint NOT NULL DEFAULT 0,
  next_generation  integer NOT NULL DEFAULT 0,
  -- Null until it is built. The two columns after it repeat the parts that SQL reads.
  watermark        text,
  target           text,
  written_through  timestamptz,
  -- The sum of its partitions' rows.
  keys             bigint NOT NULL DEFAULT 0,
  block_bytes      bigint NOT NULL DEFAULT 0,
  changes          bigint NOT NULL DEFAULT 0,
  fold_from        bigint NOT NULL DEFAULT 0,
  -- The catch-up that is under way, and its run.
  catch_up         text,
  run_id           bigint,
  catch_up_millis  bigint NOT NULL DEFAULT 0,
  due_at           timestamptz,
  -- When a flush first found it out of date.
  awaited_since    timestamptz,
  failures         integer NOT NULL DEFAULT 0,
  problem          text
);

-- An entry counts only while its generation is here.
CREATE TABLE key_index_partition (
  table_id   bigint REFERENCES key_index ON DELETE CASCADE,
  ordinal    integer,
  generation integer NOT NULL,
  rows       bigint NOT NULL,
  -- Its count and entries may be off, so the next catch-up reads it.
  uncertain  boolean NOT NULL,
  PRIMARY KEY (table_id, ordinal),
  UNIQUE (table_id, generation)
);

-- The sorted entries from the previous block's last_hash up to its own. Folds rewrite blocks all
-- the time, so vacuum must come early to keep the table small.
CREATE TABLE key_index_block (
  table_id  bigint REFERENCES key_index ON DELETE CASCADE,
  last_hash bigint,
  entries   bytea NOT NULL,
  PRIMARY KEY (table_id, last_hash)
) WITH (autovacuum_vacuum_scale_factor = 0.03);

-- Entries that flushes have added or removed, until they are folded into the blocks.
CREATE TABLE key_index_change (
  table_id   bigint NOT NULL REFERENCES key_index ON DELETE CASCADE,
  hash       bigint NOT NULL,
  generation integer NOT NULL,
  added      boolean NOT NULL
);

CREATE INDEX ON key_index_change (table_id, hash);

-- A hint about where look-ups last found keys, which the index replaces.
ALTER TABLE flush DROP COLUMN habit;

-- 0.1.0 stored its default, so a user's choice cannot be told from it. Edited as text, because
-- jsonb would refuse an escaped NUL.
UPDATE replicated_table
SET other_settings = regexp_replace(other_settings, '("trustInserts" ?: ?)true', '\1false');
